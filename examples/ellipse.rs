//! Draws one ellipse: `scripts/run ellipse OUT.png`.

use vkrt::Gpu;
use vkrt::canvas::Canvas;
use vkrt::canvas::kurbo::Ellipse;
use vkrt::canvas::peniko::Color;

fn main() -> vkrt::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("ellipse.png".into());
    let gpu = Gpu::new()?;
    let mut canvas = Canvas::new(&gpu, [320, 240], 4)?;

    let mut list = canvas.list();
    list.clear(Color::from_rgb8(16, 24, 32));
    list.ellipse(Ellipse::new((160.0, 120.0), (60.0, 40.0), 0.0), Color::from_rgb8(255, 128, 0));
    list.submit()?;

    canvas.save(path)
}
