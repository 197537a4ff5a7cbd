"""Every figure but the page's live scatter, and what that is drawn from."""
