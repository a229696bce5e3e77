// Bokeh gives each component a shadow root, which the page's styles do not reach. Adopting one
// sheet in all of them costs nothing on the wire, and lets the theme change without a reload.
const sheet = new CSSStyleSheet();
sheet.replaceSync(document.getElementById("component-css").textContent);

// Bokeh's slider handles, and some other controls, have no accessible name or state of their own.
function describe(root) {
  const title = root.querySelector(".bk-slider-title")?.textContent.split(":")[0];
  for (const handle of root.querySelectorAll(".noUi-handle")) handle.ariaLabel = title;
  const label = root.querySelector("label, .bk-label")?.textContent;
  for (const input of root.querySelectorAll(".choices, input:not([id])")) input.ariaLabel = label;
  for (const button of root.querySelectorAll(".bk-spin-btn")) {
    button.ariaLabel = `${button.matches(".bk-spin-btn-up") ? "Raise" : "Lower"} ${label}`;
  }
  // Tab stops at a map's figure, not at its canvas, and never at the list that a field opens.
  for (const part of root.querySelectorAll(".bk-events, .choices__list")) part.tabIndex = -1;
  if (/ButtonGroup/.test(root.host.className)) {
    for (const button of root.querySelectorAll("button")) {
      button.ariaPressed = button.classList.contains("bk-active");
    }
  }
}

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  root.adoptedStyleSheets = [sheet];
  new MutationObserver(() => describe(root)).observe(root, {
    childList: true, subtree: true, attributeFilter: ["class"],
  });
  return root;
};

// A key on a map goes to the server: see gestures.py.
addEventListener("keydown", event => {
  const [focused] = event.composedPath(), plain = !(event.ctrlKey || event.metaKey || event.altKey);
  if (plain && focused.matches(".map") && /^(Arrow.*|Home|Enter|Escape|[-+=])$/.test(event.key)) {
    event.preventDefault();
    const view = [...Bokeh.index.all_views()].find(view => view.el === focused);
    view.model.tags = [event.key, event.timeStamp];
  }
});

const linked = new URLSearchParams(location.search).get("theme");
if (linked === "dark" || linked === "light") localStorage.setItem("theme", linked);
const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? preferred;

function toggleTheme() {
  const page = document.documentElement.dataset;
  page.theme = page.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", page.theme);
  for (const view of Bokeh.index.all_views()) if (view.canvas_view) view.request_repaint();
}
