// What the server declares once, and sends with the page: settings, colours, downloads and the like (web/pages.py).

export const declared = JSON.parse(document.getElementById("declared").textContent);
