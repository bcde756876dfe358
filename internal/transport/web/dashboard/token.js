// The viewer's token. It lasts as long as the tab, and never enters a URL.

const KEY = "viewrank-token";

let current = "";
try {
  current = sessionStorage.getItem(KEY) ?? "";
} catch {
  // A browser that refuses storage asks again after each reload.
}

export const token = () => current;

/** Keeps a token, or with "" forgets it. */
export function keepToken(value) {
  current = value;
  try {
    if (value) sessionStorage.setItem(KEY, value);
    else sessionStorage.removeItem(KEY);
  } catch {
    // As above.
  }
}
