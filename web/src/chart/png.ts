// A picture of the chart as it is laid out, at twice its size.

const density = 2;
const margin = 12;

async function imageOf(svg: SVGSVGElement): Promise<HTMLImageElement> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  copy.setAttribute("color", getComputedStyle(svg).color);
  copy.querySelector('[aria-label="tip"]')?.remove();
  const image = new Image();
  // XML has no place for most control characters, which a label may hold.
  const xml = new XMLSerializer().serializeToString(copy).replace(/\p{Cc}/gu, " ");
  image.src = `data:image/svg+xml,${encodeURIComponent(xml.toWellFormed())}`;
  await image.decode();
  return image;
}

export async function toPng(figure: HTMLElement): Promise<Blob> {
  const plots = [...figure.querySelectorAll("svg")];
  const images = await Promise.all(plots.map(imageOf));
  const origin = figure.getBoundingClientRect();
  const canvas = new OffscreenCanvas(
    (origin.width + 2 * margin) * density,
    (origin.height + 2 * margin) * density,
  );
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = getComputedStyle(figure).backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(density, density);
  pen.translate(margin - origin.x, margin - origin.y);
  pen.textBaseline = "middle";

  images.forEach((image, i) => {
    const box = plots[i]?.getBoundingClientRect();
    if (box) pen.drawImage(image, box.x, box.y, box.width, box.height);
  });
  for (const element of figure.querySelectorAll(".swatch, .caption")) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    pen.fillStyle = style.backgroundColor;
    pen.fillRect(x, y, width, height);
    pen.fillStyle = style.color;
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillText(element.textContent, x, y + height / 2, width);
  }
  return canvas.convertToBlob({ type: "image/png" });
}
