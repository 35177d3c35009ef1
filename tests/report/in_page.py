"""Scripts that the tests run in either browser."""

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
LABEL_FAULTS = """() => {
  // Firefox's getBoundingClientRect pads text by several pixels.
  const onScreen = text => {
    const {x, y, width, height} = text.getBBox();
    return DOMQuad.fromQuad(Object.fromEntries([[x, y], [x + width, y], [x + width, y + height], [x, y + height]].map(
      (corner, index) => [`p${index + 1}`, new DOMPoint(...corner).matrixTransform(text.getScreenCTM())]))).getBounds();
  };
  document.querySelectorAll('.stage').forEach(stage => stage.hidden = false);
  return [...document.querySelectorAll('.chart > svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, onScreen(text)]);
    const depth = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
    return labels.flatMap(([words, box], index) => [
      ...(Math.min(box.left - frame.left, frame.right - box.right, box.top - frame.top, frame.bottom - box.bottom) < -1
        ? [`clipped: ${words}`] : []),
      ...labels.slice(0, index).filter(([, other]) => depth(box, other) > 3).map(([others]) => `${words} on ${others}`),
    ]);
  });
}"""
