// The low three bits of a quad's tag. They mirror `Kind` in src/canvas/frame/quad.rs.
const uint RECT = 0, ROUNDED = 1, ELLIPSE = 2, BOX = 3, HOLLOW = 4, GLYPH = 7;
