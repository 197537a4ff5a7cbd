// The way between the file's units and a plot's coordinates.

/** Where a scene is drawn: in the file's units, except that a feature clustered on a log is drawn on one. */
export function spaceOf({ axes, rows }) {
  const to = (value, unit) => (unit ? Math.sign(value) * Math.log1p(Math.abs(value) / unit) : value);
  const from = (drawn, unit) => (unit ? Math.sign(drawn) * Math.expm1(Math.abs(drawn)) * unit : drawn);
  const columns = axes.map(({ values, log_unit }) => (log_unit ? values.map((value) => to(value, log_unit)) : values));
  // One axis is drawn against a fixed scatter of heights, which mean nothing but keep equal values apart.
  if (axes.length === 1) columns.push(rows.map((row) => ((row * 0.618034) % 1) - 0.5));
  return {
    is3D: axes.length === 3,
    columns,
    /** A point in the file's units to [x, y, z] on the plot, and back. */
    to: (point) => [0, 1, 2].map((j) => (axes[j] ? to(point[j], axes[j].log_unit) : 0)),
    from: (drawn) => axes.map(({ log_unit }, j) => from(drawn[j], log_unit)),
    /** Axes that hold the rows and the `start` centroids, and so keep still from step to step. */
    axes: (start) =>
      axes.map(({ range, log_unit, layout }, j) => {
        const ends = [...range, ...start.map((position) => position[j])].map((value) => to(value, log_unit));
        const [low, high] = [Math.min(...ends), Math.max(...ends)];
        const margin = (high - low || 1) * (axes.length === 3 ? 0.03 : 0.06);
        return { ...structuredClone(layout), range: [low - margin, high + margin] };
      }),
  };
}
