// Line drawings on a grid of 16 by 16.

const PATHS = {
  carafe:
    "M5.5 1.5h5L9.5 3v2.5c2 1.3 3.5 3.3 3.5 5.5 0 2-1.2 3.5-2.5 3.5h-5C4.2 14.5 3 13 3 11c0-2.2 1.5-4.2 3.5-5.5V3zM3.2 10.2c3-1.6 6 1.4 9.6 0",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5l4.5-.7M8 8h6M8 11l4.5.7",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  previous: "M11 4 6 8l5 4zM4 4v8",
  next: "M5 4l5 4-5 4zM12 4v8",
  into: "M8 2v8M5 7l3 3 3-3M7.5 13.5h1",
  over: "M2.5 9.5a5.5 5.5 0 0 1 10.5-1M13.5 4.5v4h-4M7.5 12.5h1",
  out: "M8 10V2M5 5l3-3 3 3M7.5 13.5h1",
};

export const Icon = ({ name }: { name: keyof typeof PATHS }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
