// Line icons for weapons and upgrades, by their ids in the content.

const SVG = 'http://www.w3.org/2000/svg';
const STAR = 'M12 3l2.5 6.5L21 12l-6.5 2.5L12 21l-2.5-6.5L3 12l6.5-2.5z';

const PATHS = {
  bow: 'M5 4c10 0 15 5 15 15L5 4M4 20L19 5m-4 0h4v4M4 17h3v3',
  blades: 'M12 12C8 9 9 5 13 3c-1 3 1 5-1 9c4-2 8 0 8 5c-2-3-5-2-8-5c0 5-4 7-8 5c3-1 4-4 8-5',
  frost: 'M12 2v20M3.5 7l17 10M3.5 17l17-10M9.5 3.5L12 6l2.5-2.5M9.5 20.5L12 18l2.5 2.5',
  sunburst: 'M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 2v3m0 14v3M2 12h3m14 0h3M5 5l2 2m10 10l2 2M5 19l2-2M17 7l2-2',
  lightning: 'M14 2L5 14h6l-1 8l9-12h-6z',
  whetstone: 'M20 4h-4L8 13l3 3l9-8zM6 11l7 7M9 15l-5 5',
  heart: 'M12 20C1 13 3 5 8 5c2 0 3 1 4 3c1-2 2-3 4-3c5 0 7 8-4 15z',
  feast: 'M3 12h18c0 5-4 8-9 8s-9-3-9-8M8 8c-2-2 2-3 0-5m4 5c-2-2 2-3 0-5m4 5c-2-2 2-3 0-5',
  hourglass: 'M6 3h12M6 21h12M7 3c0 8 10 10 10 18M17 3c0 8-10 10-10 18',
  lens: 'M4 10a6 6 0 1 0 12 0a6 6 0 1 0-12 0M14.5 14.5L21 21',
  boots: 'M9 4h6v9l6 3v4H9zM2 8h4m-3 4h3m-2 4h2',
  lodestone: 'M5 4h4v8a3 3 0 0 0 6 0V4h4v8a7 7 0 0 1-14 0zM5 8h4m6 0h4',
  mail: 'M12 3l8 3v6c0 4-3 7-8 9c-5-2-8-5-8-9V6zM12 3v18',
  herbs: 'M6 18C3 9 10 4 20 4c0 10-5 17-14 14M3 21L14 10',
};

export function icon(id) {
  const svg = document.createElementNS(SVG, 'svg');
  const path = document.createElementNS(SVG, 'path');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', PATHS[id] ?? STAR);
  svg.append(path);
  return svg;
}
