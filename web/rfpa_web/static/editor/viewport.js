// Pan and zoom, by Leaflet. It moves and scales one sheet, which is painted afresh whenever it comes to rest.
import { h } from "../dom.js";

const OVERHANG = 0.3; // of the window's size, on each side, so that a short drag shows no blank edge
const CLOSEST_FIT = 6.5; // zoom: a fit enlarges to at most 2^6.5 = 90 pixels a metre
const MARGIN = 44; // pixels round what is fitted

/**
 * `paint(frame)` fills `sheet`. A frame has the sheet's `size` in pixels, the `box` that it covers in metres, its
 * `scale` in pixels a metre, and `toPixel`. A pixel given to or by the viewport itself is one of its window.
 */
export async function createViewport(sheet, paint) {
  await import("../vendor/leaflet/leaflet.js");
  const { L } = window;
  const element = h("div", { class: "window" });
  const map = L.map(element, {
    ...{
      crs: L.CRS.Simple,
      center: [0, 0],
      zoom: 4,
      minZoom: -12,
      maxZoom: 12,
      zoomSnap: 0,
      wheelPxPerZoomLevel: 130,
    },
    ...{ zoomControl: false, attributionControl: false, trackResize: false, inertia: false },
    ...{ keyboard: false, boxZoom: false, doubleClickZoom: false, tapHold: false },
    zoomAnimation: !matchMedia("(prefers-reduced-motion)").matches,
  });
  const latLng = ([x, y]) => [y, x];
  const overlay = L.svgOverlay(sheet, [
    [0, 0],
    [1, 1],
  ]).addTo(map);
  let waitingFit = null; // a fit asked for before the window had a size

  const viewport = {
    element,
    scale: () => 2 ** map.getZoom(),
    size: () => [element.clientWidth, element.clientHeight],
    toPoint(pixel) {
      const { lng, lat } = map.containerPointToLatLng(pixel);
      return [lng, lat];
    },
    toPixel(point) {
      const { x, y } = map.latLngToContainerPoint(latLng(point));
      return [x, y];
    },
    fit(box) {
      waitingFit = element.clientWidth ? null : box;
      const options = { padding: [MARGIN / 2, MARGIN / 2], maxZoom: CLOSEST_FIT, animate: false };
      if (!waitingFit) map.fitBounds([latLng(box), latLng(box.slice(2))], options);
    },
    keepInSight: (point) => map.panInside(latLng(point), { padding: [MARGIN, MARGIN], animate: false }),
    zoomBy(steps, about) {
      const centre = about ? L.latLng(latLng(about)) : map.getCenter();
      map.setZoomAround(centre, map.getZoom() + steps, { animate: false });
    },
    allowPanning: (allowed) => map.dragging[allowed ? "enable" : "disable"](),
    repaint,
    destroy() {
      resizing.disconnect();
      map.off("moveend", repaint).remove();
    },
  };

  function repaint() {
    if (!element.clientWidth || waitingFit) return;
    const [left, top] = viewport.size().map((length) => Math.round(length * OVERHANG));
    const size = [element.clientWidth + 2 * left, element.clientHeight + 2 * top];
    const [x0, y1] = viewport.toPoint([-left, -top]);
    const [x1, y0] = viewport.toPoint([size[0] - left, size[1] - top]);
    const scale = viewport.scale();
    overlay.setBounds(L.latLngBounds([y0, x0], [y1, x1]));
    paint({ size, scale, box: [x0, y0, x1, y1], toPixel: ([x, y]) => [(x - x0) * scale, (y1 - y) * scale] });
  }

  const resizing = new ResizeObserver(() => {
    if (!element.clientWidth) return;
    map.invalidateSize({ animate: false });
    if (waitingFit) viewport.fit(waitingFit);
  });
  resizing.observe(element);
  map.on("moveend", repaint);
  return viewport;
}
