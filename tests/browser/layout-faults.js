/** What is wrong with the screen on show, as sentences. It runs in the page, through `Lab.run`. */
async () => {
  const faults = [];
  const all = (selector) => [...document.querySelectorAll(selector)].filter(onShow);
  const nameOf = (element) => element.closest("[id]").id;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  function onShow(element) {
    return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  }
  const boxOf = (element) => element.getBoundingClientRect();

  // Text may wait below, in a box that is meant to scroll. It may never be cut at the side.
  const SCROLLS_DOWN = "#panels, #lesson-body, #companions, .scroller, dialog";
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const [text, holder] = [walker.currentNode.data.trim(), walker.currentNode.parentElement];
    if (!text || !onShow(holder) || holder.closest(".unseen")) continue;
    range.selectNode(walker.currentNode);
    const { left, right, top, bottom } = holder.closest("math") ? boxOf(holder) : boxOf(range);
    let scrolls = false;
    for (let outer = holder; outer !== document.body; outer = outer.parentElement) {
      const { overflow, display, clipPath } = getComputedStyle(outer);
      // This is how text is kept for screen readers alone.
      if (clipPath === "inset(50%)") break;
      if (overflow === "visible" || display === "contents" || outer.closest("svg")) continue;
      const room = boxOf(outer);
      scrolls ||= outer.matches(SCROLLS_DOWN);
      const low = !scrolls && (top < room.top - 3 || bottom > room.bottom + 3);
      if (low || left < room.left - 1 || right > room.right + 1)
        faults.push(`text is cut in #${nameOf(outer)}`);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");

  const { pictures } = await load("picture/picture.js");
  const { textWidth } = await load("picture/painter.js");
  for (const picture of pictures.filter((one) => one.frame.value && onShow(one.element))) {
    const { scale, family } = picture.frame.value;
    const [origin, written, drawn] = [boxOf(picture.element), [], []];
    const moved = ([x, y]) => [origin.left + x, origin.top + y];
    let inLayers = false;
    picture.paintOver({
      scale,
      image() {},
      path(points, { stroke, alpha = 1 }) {
        if (inLayers && stroke && alpha > 0.75) drawn.push(points.map(moved));
      },
      circles(centres) {
        if (inLayers && centres.length <= 60) drawn.push(...centres.map((at) => [moved(at)]));
      },
      text(at, text, { size = 15, weight = 400, align, halo }) {
        if (inLayers) return;
        const [[x, y], half] = [moved(at), 0.45 * size * scale];
        const width = textWidth(text, `${weight} ${size * scale}px ${family}`);
        const left = align === "left" ? x : x - width / 2;
        const box = { left, right: left + width, top: y - half, bottom: y + half };
        written.push({ text, label: inLayers === null && halo !== "veil", ...box });
      },
      clip(_, draw) {
        inLayers = true;
        draw();
        inLayers = null;
      },
    });
    const elements = [...picture.element.querySelectorAll(".plot text, .plate")].filter(onShow);
    const others = elements.map((one) => ({ text: one.textContent, ...boxOf(one).toJSON() }));
    const boxes = [...written, ...others.filter(({ width }) => width)];
    const where = `in #${nameOf(picture.element)}`;
    boxes.forEach((box, index) => {
      for (const other of boxes.slice(0, index).filter((one) => overlap(box, one)))
        faults.push(`"${box.text}" overlaps "${other.text}" ${where}`);
    });
    const along = (line) =>
      line.flatMap((to, k) => {
        const from = line[k - 1] ?? to;
        return [0.25, 0.5, 0.75, 1].map((t) => [0, 1].map((i) => from[i] + t * (to[i] - from[i])));
      });
    const points = drawn.flatMap(along);
    for (const { text, left, right, top, bottom } of written.filter((one) => one.label)) {
      if (points.some(([x, y]) => left < x && x < right && top < y && y < bottom))
        faults.push(`"${text}" covers a path or a mark ${where}`);
    }
  }

  /** Whether an element's first line is on the screen, with nothing over it. */
  function inView(element) {
    const { left, top, width, height } = boxOf(element);
    const found = document.elementFromPoint(left + width / 2, top + Math.min(12, height / 2));
    return element.contains(found);
  }
  const wanted = [["the picture", "#stage"]];
  if (all("#lesson-card").length) {
    const answered = all("#lesson-answer").length > 0;
    wanted.push(["the step's figure", ".pinned"]);
    if (answered) wanted.push(["the answer", "#lesson-answer"]);
    else wanted.push(["the title", "#lesson-body > h2"], ["the task", "#lesson-question, #challenge"]);
  }
  for (const [name, selector] of wanted) {
    if (!all(selector).every(inView)) faults.push(`${name} is out of view`);
  }

  const area = (element) => {
    const { width, top, bottom } = boxOf(element);
    return width * Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
  };
  const { view } = await load("landscape.js");
  const together = "[data-beside=picture] #companions > figure, [data-narrow] .pinned";
  const filled = all(`#stage, ${together}`).reduce((sum, one) => sum + area(one), 0);
  const share = filled / (innerWidth * innerHeight);
  const least = document.documentElement.hasAttribute("data-presenting") ? 0.5 : 0.4;
  if (view.value.dimension > 1 && share < least)
    faults.push(`the picture fills ${(100 * share).toFixed(1)}% of the screen`);
  return [...new Set(faults)];
}
