//! The results as Markdown and as a chart.

use crate::cases::Case;
use crate::contenders::SAFE_RUST;
use crate::figures::Figure;
use crate::tools;
use anyhow::{Context, Result};

/// The lines of `docs/performance.md` between which the results stand.
const MARKERS: [&str; 2] = ["<!-- results -->\n", "<!-- end of results -->"];

/// The seconds per call of one case.
pub struct Row {
    pub case: Case,
    pub ours: f64,
    /// Each peer that has the kernel, by name.
    pub peers: Vec<(&'static str, f64)>,
    /// The time with checks over the time without.
    pub checks: f64,
    /// The CPU time from the kernel's text to its machine code.
    pub compiling: f64,
}

impl Row {
    fn best(&self) -> Option<(&'static str, f64)> {
        self.peers.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn speedup(&self) -> Option<f64> {
        self.best().map(|(_, time)| time / self.ours)
    }

    pub fn line(&self) -> String {
        let (best, rust) = (self.best(), self.peers.iter().find(|it| it.0 == SAFE_RUST));
        table_line(&[
            self.case.name.to_owned(),
            duration(self.ours),
            best.map(|it| it.0.to_owned()).unwrap_or_default(),
            best.map(|it| duration(it.1)).unwrap_or_default(),
            self.speedup().map(|it| format!("{it:.2}")).unwrap_or_default(),
            rust.map(|it| duration(it.1)).unwrap_or_default(),
            percent(self.checks),
            duration(self.compiling),
        ])
    }
}

#[derive(Default)]
pub struct Report {
    /// The name and version of each peer that is installed.
    pub peers: Vec<(&'static str, String)>,
    pub rows: Vec<Row>,
    pub figures: Vec<Figure>,
    /// What was missing or left out.
    pub notes: Vec<String>,
}

impl Report {
    pub fn heading(&self) -> String {
        let versions: Vec<_> =
            self.peers.iter().map(|(name, version)| format!("{name} {version}")).collect();
        format!(
            "Measured on {}, with {}.\n\n\
             | Case | irjit | Best peer | Its time | Best peer / irjit | Safe Rust | Checks | Compiling |\n\
             | --- | --: | --- | --: | --: | --: | --: | --: |\n",
            cpu(),
            versions.join(", "),
        )
    }

    fn mean_speedup(&self) -> f64 {
        geometric_mean(self.rows.iter().filter_map(Row::speedup))
    }

    /// All that follows the table of cases.
    pub fn summary(&self) -> String {
        let mut figures = Vec::new();
        let speedups = self.rows.iter().filter_map(|row| Some((row.speedup()?, row.case.name)));
        let count = speedups.clone().count();
        if let Some((lowest, name)) = speedups.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let (mean, middle) =
                (self.mean_speedup(), median(self.rows.iter().filter_map(Row::speedup)));
            figures.push((
                format!("Best peer / irjit, over {count} cases"),
                format!(
                    "Geometric mean {mean:.2}, median {middle:.2}, lowest {lowest:.2} ({name})"
                ),
            ));
            let compiling = || self.rows.iter().map(|it| it.compiling);
            let [middle, longest] =
                [median(compiling()), compiling().fold(0.0, f64::max)].map(duration);
            figures
                .push(("Compiling a case".into(), format!("Median {middle}, longest {longest}")));
            figures.push((
                "Checks, geometric mean".into(),
                percent(geometric_mean(self.rows.iter().map(|it| it.checks))),
            ));
        }
        let indexed =
            self.rows.iter().filter(|it| it.case.has_indices_in_data()).map(|it| it.checks);
        figures.extend(
            indexed
                .reduce(f64::max)
                .map(|it| ("Checks of indices that come from data, at most".into(), percent(it))),
        );
        let lines: String = figures
            .iter()
            .chain(&self.figures)
            .map(|(what, result)| table_line(&[what, result]))
            .collect();
        let notes: String = self.notes.iter().map(|note| format!("\n{note}\n")).collect();
        format!("\n| Figure | Result |\n| --- | --- |\n{lines}{notes}")
    }

    /// Puts the results and their chart in `docs/`.
    pub fn write(&self) -> Result<()> {
        let path = tools::own_file("../../docs/performance.md");
        let mut page = std::fs::read_to_string(&path)?;
        let [begin, end] =
            MARKERS.map(|it| page.find(it).with_context(|| format!("the page lacks {it}")));
        let rows: String = self.rows.iter().map(Row::line).collect();
        page.replace_range(
            begin? + MARKERS[0].len()..end?,
            &(self.heading() + &rows + &self.summary()),
        );
        std::fs::write(&path, page)?;
        Ok(std::fs::write(path.with_extension("svg"), self.chart())?)
    }

    /// A bar for each case, from the best peer's speed to irjit's, on a logarithmic scale.
    fn chart(&self) -> String {
        const TOP: usize = 64;
        const PITCH: usize = 20;
        const PLOT: [f64; 2] = [220.0, 640.0];
        let mut bars: Vec<_> =
            self.rows.iter().filter_map(|row| Some((row.speedup()?, row, row.best()?.0))).collect();
        bars.sort_by(|a, b| b.0.total_cmp(&a.0));
        let octaves = || bars.iter().map(|it| it.0.log2());
        let (low, high) =
            (octaves().fold(-1.0, f64::min).floor(), octaves().fold(1.0, f64::max).ceil());
        let x = |ratio: f64| PLOT[0] + (ratio.log2() - low) / (high - low) * (PLOT[1] - PLOT[0]);
        let bottom = TOP + PITCH * bars.len();
        let text = |x: f64, y: usize, anchor: &str, text: &str| {
            format!("<text x='{x:.0}' y='{y}' text-anchor='{anchor}'>{text}</text>\n")
        };

        let title = format!(
            "Speed of irjit over the best peer, one thread, checks on (geometric mean {:.2}x)",
            self.mean_speedup()
        );
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 {}' font-family='sans-serif' font-size='13' fill='#222'>\n\
             <title>{title}</title>\n<rect width='100%' height='100%' fill='white'/>\n\
             <text x='16' y='26' font-size='15' font-weight='bold'>{title}</text>\n",
            bottom + 16
        );
        svg += &text(690.0, TOP - 10, "start", "Best peer");
        for ratio in (low as i32..=high as i32).map(|octave| 2f64.powi(octave)) {
            let colour = if ratio == 1.0 { "#222" } else { "#ddd" };
            svg +=
                &format!("<path d='M{:.0} {}V{bottom}' stroke='{colour}'/>\n", x(ratio), TOP - 4);
            svg += &text(x(ratio), TOP - 10, "middle", &format!("{ratio}x"));
        }
        for (&(ratio, row, peer), y) in bars.iter().zip((TOP..).step_by(PITCH)) {
            let (left, right) = (x(ratio.min(1.0)), x(ratio.max(1.0)));
            let colour = if ratio < 1.0 { "#d9822b" } else { "#2b6cb0" };
            svg += &format!(
                "<rect x='{left:.1}' y='{}' width='{:.1}' height='14' fill='{colour}'/>\n",
                y + 3,
                right - left
            );
            svg += &text(16.0, y + 15, "start", row.case.name);
            svg += &text(right + 6.0, y + 15, "start", &format!("{ratio:.2}"));
            svg += &text(690.0, y + 15, "start", peer);
        }
        svg + "</svg>\n"
    }
}

/// A time, to three digits.
pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|it| seconds >= it.0).unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", 100.0 * (ratio - 1.0))
}

fn table_line(cells: &[impl AsRef<str>]) -> String {
    cells.iter().fold("|".to_owned(), |line, cell| format!("{line} {} |", cell.as_ref())) + "\n"
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), it| (sum + it.ln(), count + 1.0));
    f64::exp(sum / count)
}

/// There must be a value.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
