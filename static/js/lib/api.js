// The only file that talks to the server. Paths are relative to <base>, so a path prefix needs nothing more.

const UNREACHABLE = "The server cannot be reached. Check that Lloydlab is running; your work is stored there.";

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** An address in the API. Arrays repeat their name, and null or undefined is left out. */
export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  return `api/${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

function refusal(status, text) {
  try {
    return new ApiError(JSON.parse(text).detail, status);
  } catch {
    return new ApiError(`${UNREACHABLE} (Status ${status}.)`, status); // a proxy's page, not one of our problems
  }
}

async function call(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new ApiError(UNREACHABLE, 0);
  }
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

export async function get(path, query) {
  return (await call(address(path, query))).json();
}

export async function send(method, path, body = {}, query = {}) {
  const keepalive = method === "PATCH"; // A name or a place is saved even as the page closes.
  const options = { method, keepalive, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await call(address(path, query), options);
  return response.status === 204 ? null : response.json();
}

export const post = (path, body, query) => send("POST", path, body, query);

export const getText = async (path, query) => (await call(address(path, query))).text();

const nameIn = (disposition) => decodeURIComponent(disposition?.split("UTF-8''")[1] ?? "");

/** A download. It is fetched, not followed, so that a refusal is shown on the page. */
export async function getFile(path, query) {
  const response = await call(address(path, query));
  return new File([await response.blob()], nameIn(response.headers.get("Content-Disposition")));
}

/** Post files and fields, and resolve to the answer as a File. Unlike fetch, XMLHttpRequest reports upload progress. */
export function upload(path, fields, onProgress) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value != null)
      form.append(name, typeof value === "object" && !(value instanceof Blob) ? JSON.stringify(value) : value);
  }
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = () => reject(new ApiError(`The file could not be sent. ${UNREACHABLE}`, 0));
    request.onload = async () => {
      if (request.status < 400)
        resolve(new File([request.response], nameIn(request.getResponseHeader("Content-Disposition"))));
      else reject(refusal(request.status, await request.response.text()));
    };
    request.open("POST", address(path));
    request.send(form);
  });
}

export const uploadForJson = async (...given) => JSON.parse(await (await upload(...given)).text());

export const isActive = (job) => job?.status === "queued" || job?.status === "running";
