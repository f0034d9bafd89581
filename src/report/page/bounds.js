// An access that leaves its tensor: a bar for each dimension, with the part that lies outside in red.

const BOUNDS = { barHeight: 22, rowHeight: 62, outsideShare: 0.26, gap: 4, leastPart: 4 };

// What lies outside can be any distance away, so it is not to scale.
function drawDimension({ name, size, first, length }, index, inside, width) {
  const y = index * BOUNDS.rowHeight + 18;
  const [end, from, to] = [BigInt(size), BigInt(first), BigInt(first) + BigInt(length) - 1n];
  const x = (place) => inside.left + Number(place) / Math.max(Number(end), 1) * (inside.right - inside.left);
  const bar = (left, right, classes) => make("rect",
    { x: left, y, width: Math.max(right - left, BOUNDS.leastPart), height: BOUNDS.barHeight, class: classes });
  const label = (at, classes, text) =>
    make("text", { x: at, y: y + BOUNDS.barHeight + 9, class: `small ${classes}` }, text);
  const range = (low, high) => (low === high ? `${low}` : `${low} to ${high}`);
  const [low, high] = [from < 0n ? 0n : from, to < end ? to : end - 1n];
  return make("g", {},
    make("text", { x: 1, y: y - 9, class: "start" },
      fitted(`${name}: there are ${end}, and it uses ${range(from, to)}`, width, 12)),
    bar(inside.left, inside.right, "space"),
    low <= high && bar(x(low), x(high + 1n), "part second outlined"),
    from < 0n && [bar(1, inside.left - BOUNDS.gap, "part faulty outlined"), label(1, "start faulty", `${from}`)],
    to >= end && [bar(inside.right + (from > end ? 4 : 1) * BOUNDS.gap, width - 1, "part faulty outlined"),
      label(width - 1, "end faulty", fitted(range(from > end ? from : end, to), width - inside.right, 11))],
    end > 0n && [label(inside.left, "start", "0"), end > 1n && label(inside.right, "end", `${end - 1n}`)]);
}

function drawBounds({ bounds }, width) {
  const outside = width * BOUNDS.outsideShare;
  const inside = { left: bounds.some(({ first }) => BigInt(first) < 0n) ? outside : 1, right: width - outside };
  return figure("bounds", "In the data", "",
    drawing(width, bounds.length * BOUNDS.rowHeight, "The access against the bounds",
      bounds.map((dimension, index) => drawDimension(dimension, index, inside, width))),
    swatch("second", "inside"), swatch("faulty", "outside, not to scale"));
}
