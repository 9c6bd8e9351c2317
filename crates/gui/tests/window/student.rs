use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use asmlab_gui::{Launch, Link, Start, Window};
use asmlab_session::{Files, Home, Host, Program};
use egui::accesskit::Toggled;
use egui::{Event, Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

const MOMENT: Duration = Duration::from_millis(5);

struct Disk;

impl Host for Disk {
    fn home(&self, _paths: &[PathBuf], _program: &Program) -> Option<Arc<dyn Home>> {
        None
    }
}

impl Files for Disk {
    /// A file is slow to read for as long as there is a `.hold` file beside it.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        while path.with_extension("hold").exists() {
            std::thread::sleep(MOMENT);
        }
        fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
    }
}

pub struct Student {
    pub window: Harness<'static, Option<Window>>,
    folder: Arc<TempDir>,
}

impl Student {
    pub fn opens(source: &str) -> Student {
        Student::starts(&["main.asm"], &[("main.asm", source.as_bytes())])
    }

    pub fn opens_a_pair(source: &str) -> Student {
        let folder = Student::folder_with(&[("main.asm", source.as_bytes())]);
        let mut student = Student::at(folder, &["main.asm"], Link::Pair(None), Launch::default());
        student.until(|student| student.window.query_by_label("Ready at main.asm:2").is_some());
        student
    }

    pub fn starts(paths: &[&str], files: &[(&str, &[u8])]) -> Student {
        Student::launches(paths, files, Launch::default())
    }

    pub fn launches(paths: &[&str], files: &[(&str, &[u8])], launch: Launch) -> Student {
        let mut student = Student::at(Student::folder_with(files), paths, Link::None, launch);
        student.waits();
        student
    }

    fn folder_with(files: &[(&str, &[u8])]) -> Arc<TempDir> {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        Arc::new(folder)
    }

    /// The first window is left as it is, as if it had crashed.
    pub fn starts_again(&self, paths: &[&str]) -> Student {
        let mut student = Student::at(self.folder.clone(), paths, Link::None, Launch::default());
        student.waits();
        student
    }

    fn at(folder: Arc<TempDir>, paths: &[&str], link: Link, launch: Launch) -> Student {
        let mut start = Some(Start {
            paths: paths.iter().map(|path| folder.path().join(path)).collect(),
            host: Arc::new(Disk),
            launch,
            link,
            games: Vec::new(),
            store: folder.path().join("store"),
            has_dialogs: false,
        });
        let show = move |ui: &mut egui::Ui, window: &mut Option<Window>| {
            window.get_or_insert_with(|| Window::new(ui.ctx(), start.take().unwrap())).show(ui);
        };
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_max_steps(2000);
        Student { window: builder.build_ui_state(show, None), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn reads(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn edits_elsewhere(&mut self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
        self.window.event(Event::WindowFocused(true));
        self.waits();
    }

    pub fn waits(&mut self) {
        self.window.run();
        while self.window.state().as_ref().is_some_and(Window::is_busy) {
            std::thread::sleep(MOMENT);
            self.window.run();
        }
    }

    pub fn clicks(&mut self, name: &str) {
        self.window.get_by_label(name).click();
        self.waits();
    }

    /// Clicks, and waits only for the window to take that in.
    pub fn begins(&mut self, name: &str) {
        self.window.get_by_label(name).click();
        self.window.run_steps(2);
    }

    /// For a window that never comes to rest.
    #[track_caller]
    pub fn until(&mut self, is_so: impl Fn(&Student) -> bool) {
        for _ in 0..2000 {
            if is_so(self) {
                return;
            }
            std::thread::sleep(MOMENT);
            self.window.step();
        }
        panic!("it never came about: {:?}", self.texts());
    }

    pub fn presses(&mut self, key: Key) {
        self.chords(Modifiers::NONE, key);
    }

    pub fn chords(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.waits();
    }

    pub fn types(&mut self, text: &str) {
        self.window.event(Event::Text(text.into()));
        self.waits();
    }

    /// Replaces what is in a field, and presses Enter.
    pub fn enters(&mut self, field: &str, text: &str) {
        self.clicks(field);
        self.chords(Modifiers::COMMAND, Key::A);
        self.types(text);
        self.presses(Key::Enter);
    }

    /// Finds a command by its name.
    pub fn asks(&mut self, command: &str) {
        self.presses(Key::F1);
        self.types(command);
        self.presses(Key::Enter);
    }

    /// To the first word of a line.
    pub fn goes_to(&mut self, line: u32) {
        self.chords(Modifiers::COMMAND, Key::G);
        self.types(&line.to_string());
        self.presses(Key::Enter);
    }

    fn texts(&self) -> Vec<String> {
        let labels = self.window.query_all_by_role(Role::Label).map(|node| node.accesskit_node());
        labels.filter_map(|node| node.value()).collect()
    }

    #[track_caller]
    pub fn sees(&self, part: &str) {
        let texts = self.texts();
        assert!(texts.iter().any(|text| text.contains(part)), "no {part:?} in {texts:?}");
    }

    #[track_caller]
    pub fn does_not_see(&self, part: &str) {
        assert_eq!(self.texts().iter().find(|text| text.contains(part)), None);
    }

    pub fn breakpoints(&self) -> Vec<String> {
        let gutter =
            self.window.query_all_by_role(Role::CheckBox).map(|node| node.accesskit_node());
        let set = gutter.filter(|node| node.toggled() == Some(Toggled::True));
        set.filter_map(|node| node.label()).collect()
    }
}
