//! A chart with text, of which each frame redraws only what changed.
//!
//! `scripts/run dashboard [OUT.png]` opens a window, or runs 90 frames and
//! saves the last. `VKRT_FONT` names the font file.

mod window;

use std::f64::consts::PI;
use std::fmt::Write;

use vkrt::canvas::kurbo::{Affine, Arc, BezPath, Cap, Circle, Line, Point, Rect, Stroke};
use vkrt::canvas::peniko::{Color, Gradient};
use vkrt::canvas::{Canvas, DrawList, Drawing, Font, Text};
use vkrt::{Gpu, Result};

const SIZE: [u32; 2] = [720, 360];
const CHART: Rect = Rect::new(64.0, 104.0, 480.0, 304.0);
const GAUGE: Rect = Rect::new(528.0, 112.0, 688.0, 296.0);
const READINGS: u32 = 80;

const NIGHT: Color = Color::from_rgb8(16, 24, 32);
const PANEL: Color = Color::from_rgb8(28, 39, 52);
const GRID: Color = Color::from_rgb8(58, 74, 92);
const DIM: Color = Color::from_rgb8(146, 163, 181);
const BLUE: Color = Color::from_rgb8(64, 190, 255);
const ORANGE: Color = Color::from_rgb8(255, 128, 0);

fn main() -> window::Result {
    let Some(path) = std::env::args_os().nth(1) else { return window::run() };
    let mut dashboard = Dashboard::new(&Gpu::new()?)?;
    let mut changed = 0;
    for _ in 0..90 {
        changed += dashboard.advance()?.changed().iter().map(|part| part.width * part.height).sum::<u32>();
    }
    println!("a frame changed {}% of the pixels on average", changed / 90 * 100 / (SIZE[0] * SIZE[1]));
    Ok(dashboard.canvas.save(path)?)
}

/// A made-up flow, from 0 to 100.
fn reading(tick: u32) -> f64 {
    let time = f64::from(tick);
    52.0 + 24.0 * (time * 0.11).sin() + 11.0 * (time * 0.37).sin() + 4.0 * (time * 1.3).sin()
}

fn height_of(value: f64) -> f64 {
    CHART.y1 - value / 100.0 * CHART.height()
}

struct Dashboard {
    canvas: Canvas,
    font: Font,
    tick: u32,
    // Kept, so that their memory is reused.
    curve: BezPath,
    digits: String,
    label: Text,
}

impl Dashboard {
    /// Draws all that never changes.
    fn new(gpu: &Gpu) -> Result<Self> {
        let font =
            std::env::var_os("VKRT_FONT").unwrap_or("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf".into());
        let (font, mut canvas) = (Font::open(font)?, Canvas::new(gpu, SIZE, 4)?);

        let mut list = canvas.list();
        list.clear(NIGHT);
        list.text(&font.shape("Pump station 3", 22.0), (16.0, 18.0), Color::WHITE);
        list.fill(&Circle::new((626.0, 32.0), 5.0), Color::from_rgb8(80, 220, 130));
        list.text(&font.shape("running", 14.0), (640.0, 24.0), DIM);
        for (left, right, title) in [(16.0, 496.0, "Flow, litres per second"), (512.0, 704.0, "Now")] {
            list.fill(&Rect::new(left, 60.0, right, 344.0).to_rounded_rect(10.0), PANEL);
            list.text(&font.shape(title, 14.0), (left + 16.0, 72.0), DIM);
        }
        for value in [0.0, 25.0, 50.0, 75.0, 100.0] {
            let text = font.shape(&value.to_string(), 12.0);
            list.text(&text, (CHART.x0 - 8.0 - text.size().width, height_of(value) - 7.0), DIM);
        }
        for (share, age) in [(0.0, "80 s ago"), (0.5, "40 s ago"), (1.0, "now")] {
            let text = font.shape(age, 12.0);
            list.text(&text, (CHART.x0 + share * (CHART.width() - text.size().width), CHART.y1 + 12.0), DIM);
        }
        list.submit()?;
        Ok(Self {
            canvas,
            font,
            tick: 0,
            curve: BezPath::new(),
            digits: String::new(),
            label: Text::default(),
        })
    }

    /// Redraws the chart, and every tenth time the gauge.
    fn advance(&mut self) -> Result<Drawing> {
        self.tick += 1;
        let mut list = self.canvas.list();
        draw_chart(&mut list, &mut self.curve, self.tick);
        if self.tick.is_multiple_of(10) {
            let value = reading(self.tick + READINGS);
            self.digits.clear();
            _ = write!(self.digits, "{value:.1}");
            self.font.shape_into(&mut self.label, &self.digits, 32.0);
            draw_gauge(&mut list, &self.label, value);
        }
        list.submit()
    }
}

/// Limits drawing to `area`, and wipes it.
fn start_over(list: &mut DrawList, area: Rect) {
    let [x, y, width, height] = [area.x0, area.y0, area.width(), area.height()].map(|value| value as u32);
    list.set_scissor(vkrt::Rect { x, y, width, height });
    list.clear(PANEL);
}

fn draw_chart(list: &mut DrawList, curve: &mut BezPath, tick: u32) {
    start_over(list, CHART.inflate(0.0, 1.0));
    let level = |value| Rect::new(CHART.x0, height_of(value), CHART.x1, height_of(value) + 1.0);
    list.rects([0.0, 25.0, 50.0, 75.0, 100.0].map(|value| (level(value), GRID)));

    let point = |index| {
        let share = f64::from(index) / f64::from(READINGS);
        Point::new(CHART.x0 + share * CHART.width(), height_of(reading(tick + index)))
    };
    curve.truncate(0);
    curve.move_to(point(0));
    (1..=READINGS).for_each(|index| curve.line_to(point(index)));
    list.stroke(curve, &Stroke::new(2.0), BLUE);

    curve.line_to((CHART.x1, CHART.y1));
    curve.line_to((CHART.x0, CHART.y1));
    let fade = [BLUE.with_alpha(0.45), BLUE.with_alpha(0.0)];
    list.fill(curve, &Gradient::new_linear((0.0, CHART.y0), (0.0, CHART.y1)).with_stops(fade));

    let limit = Line::new((CHART.x0, height_of(85.0)), (CHART.x1, height_of(85.0)));
    list.stroke(&limit, &Stroke::new(2.0).with_caps(Cap::Butt).with_dashes(0.0, [8.0, 6.0]), ORANGE);
}

fn draw_gauge(list: &mut DrawList, label: &Text, value: f64) {
    start_over(list, GAUGE);
    list.push_transform(Affine::translate(GAUGE.center().to_vec2()));
    let dial = |value: f64| Arc::new(Point::ZERO, (68.0, 68.0), 0.75 * PI, 1.5 * PI * value / 100.0, 0.0);
    list.stroke(&dial(100.0), &Stroke::new(14.0), GRID);
    let warmth = Gradient::new_linear((-68.0, 0.0), (68.0, 0.0)).with_stops([BLUE, ORANGE]);
    list.stroke(&dial(value), &Stroke::new(14.0), &warmth);
    list.text(label, (Point::ZERO - label.size().to_vec2() / 2.0).round(), Color::WHITE);
    list.pop_transform();
}
