/** Tells a browser that is too old so, in place of a broken page. It is ES5, so that any can parse it. */

// biome-ignore-all lint/complexity/useArrowFunction: ES5 has none.
// biome-ignore-all lint/style/useTemplate: ES5 has none.

(function () {
  // Safari gained the first in 16.4, Chrome the second in 111, and Firefox the third in 121.
  var recent =
    "CompressionStream" in window &&
    CSS.supports("color", "color-mix(in srgb, red, blue)") &&
    CSS.supports("selector(:has(a))");
  if (recent) return;
  var message = document.createElement("p");
  message.textContent =
    "This browser is too old for Descent Lab, which needs Safari 16.4, Firefox 128, " +
    "Chrome or Edge 111, or later. On an iPhone or iPad, every browser needs iOS 16.4 or later.";
  message.style.cssText = "max-width: 30em; margin: 3em auto; padding: 1em; font: 20px sans-serif";
  var body = document.createElement("body");
  body.style.cssText = "display: block; color: black; background: white";
  body.appendChild(message);
  document.documentElement.replaceChild(body, document.body);
})();
