"""Scripts that the tests run in either browser."""

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
LABEL_FAULTS = """() => {
  document.querySelectorAll('.stage').forEach(stage => stage.hidden = false);
  return [...document.querySelectorAll('.chart > svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    const depth = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
    return labels.flatMap(([words, box], index) => [
      ...(Math.min(box.left - frame.left, frame.right - box.right, box.top - frame.top, frame.bottom - box.bottom) < -1
        ? [`clipped: ${words}`] : []),
      ...labels.slice(0, index).filter(([, other]) => depth(box, other) > 3).map(([others]) => `${words} on ${others}`),
    ]);
  });
}"""
