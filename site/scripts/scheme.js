// Not a module: it has to run before the first paint.
document.documentElement.className = "js";
try {
  const scheme = localStorage.getItem("skillpress-scheme");
  if (scheme) document.documentElement.dataset.scheme = scheme;
} catch {
  // Storage can be switched off.
}
