// The manual's pictures. Each is drawn as it comes into sight, and all of them before printing.

function drawStills(painter) {
  const canvases = document.querySelectorAll("[data-picture]");
  const [waiting, drawn] = [new Set(), new Set()];

  function draw(canvas) {
    const picture = data.pictures[canvas.dataset.picture];
    const camera = lens(new THREE.OrthographicCamera(), picture.height, 4 / 3);
    camera.quaternion.setFromRotationMatrix(frameMatrix(picture.axes).transpose());
    camera.position.fromArray(picture.centre);
    const quarter = Math.ceil((Math.max(devicePixelRatio, 1.6) * Math.max(canvas.clientWidth, 150)) / 4);
    [canvas.width, canvas.height] = [4 * quarter, 3 * quarter];
    painter.paint(canvas, [...placedParts(picture), ...picture.props.map(placedProp)], camera);
    waiting.delete(canvas);
    drawn.add(canvas);
  }

  // One at a time, so that the page keeps answering.
  function drawNext() {
    const [canvas] = waiting;
    if (canvas) draw(canvas);
    if (waiting.size) setTimeout(drawNext);
  }

  function seen(entries) {
    const idle = !waiting.size;
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && !drawn.has(target)) waiting.add(target);
      if (isIntersecting || matchMedia("print").matches) continue;
      waiting.delete(target);
      if (drawn.delete(target)) target.width = 0; // a long manual would fill the memory
    }
    if (idle) setTimeout(drawNext);
  }

  const observer = new IntersectionObserver(seen, { root: document.querySelector("main"), rootMargin: "400px" });
  for (const canvas of canvases) observer.observe(canvas);
  addEventListener("beforeprint", () => {
    for (const canvas of canvases) if (!drawn.has(canvas) && !canvas.closest("[hidden]")) draw(canvas);
  });
}
