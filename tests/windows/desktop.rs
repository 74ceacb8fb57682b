//! Servers, windows, input and screenshots.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use vkrt::present::raw_window_handle as handle;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt};
use x11rb::xcb_ffi::XCBConnection;

/// A program that is stopped when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // A server that is asked to stop removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            _ = Command::new("sh").args(["-c", "kill $0", &self.0.id().to_string()]).status();
            _ = self.0.wait();
        }
    }
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A connection to an X server that has no window manager.
pub struct Desktop {
    connection: XCBConnection,
    pub display: String,
    _server: Option<Running>,
}

/// A window's pixels, as red, green and blue.
#[derive(PartialEq, Eq)]
pub struct Screenshot {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Screenshot {
    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    pub fn is_all(&self, color: [u8; 3]) -> bool {
        self.pixels.iter().all(|&pixel| pixel == color)
    }

    pub fn colors(&self) -> usize {
        self.pixels.iter().collect::<std::collections::HashSet<_>>().len()
    }
}

impl Desktop {
    /// Starts a server on a free display.
    pub fn start() -> Arc<Self> {
        Self::start_at_depth(24)
    }

    pub fn start_at_depth(bits: u32) -> Arc<Self> {
        let arguments = format!("-displayfd 1 -screen 0 1024x768x{bits} -nolisten tcp -terminate");
        let server =
            tool("Xvfb").args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Running(server.expect("Xvfb is installed"));
        let number =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        Self::connect(format!(":{number}"), Some(server))
    }

    pub fn connect(display: String, server: Option<Running>) -> Arc<Self> {
        let (connection, _) =
            XCBConnection::connect(Some(&std::ffi::CString::new(&*display).unwrap())).unwrap();
        Arc::new(Self { connection, display, _server: server })
    }

    pub fn window(self: &Arc<Self>, [x, y]: [i16; 2], size: [u32; 2]) -> Arc<Window> {
        let (id, root) = (self.connection.generate_id().unwrap(), self.connection.setup().roots[0].root);
        let ([width, height], class) = (size.map(|side| side as u16), xproto::WindowClass::INPUT_OUTPUT);
        let settings = xproto::CreateWindowAux::new().background_pixel(0x80_8080);
        self.connection.create_window(0, id, root, x, y, width, height, 0, class, 0, &settings).unwrap();
        self.connection.map_window(id).unwrap().check().unwrap();
        Arc::new(Window { desktop: self.clone(), id })
    }

    /// Runs xdotool's commands, which are separated by spaces, and gives what they print.
    #[track_caller]
    pub fn xdotool(&self, commands: &str) -> String {
        let output = tool("xdotool").args(commands.split(' ')).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool is installed");
        assert!(output.status.success(), "xdotool {commands}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The window of a program that is starting.
    pub fn first_window(&self) -> u32 {
        let root = self.connection.setup().roots[0].root;
        let visible = |&id: &u32| {
            let attributes = self.connection.get_window_attributes(id).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == xproto::MapState::VIEWABLE)
        };
        eventually("a window", || {
            self.connection.query_tree(root).unwrap().reply().unwrap().children.into_iter().find(visible)
        })
    }

    /// Does what a window manager's close button does.
    pub fn ask_to_close(&self, id: u32) {
        let atom =
            |name: &str| self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let message = xproto::ClientMessageEvent::new(
            32,
            id,
            atom("WM_PROTOCOLS"),
            [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0],
        );
        self.connection.send_event(false, id, xproto::EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    /// The size of a window; `None` once it has been destroyed.
    pub fn size(&self, id: u32) -> Option<[u32; 2]> {
        let geometry = self.connection.get_geometry(id).unwrap().reply().ok()?;
        Some([geometry.width.into(), geometry.height.into()])
    }

    /// A window's size, and its pixels as the server stores them.
    pub fn words(&self, id: u32) -> ([u32; 2], Vec<u32>) {
        let size = self.size(id).unwrap();
        let request = self.connection.get_image(
            xproto::ImageFormat::Z_PIXMAP,
            id,
            0,
            0,
            size[0] as u16,
            size[1] as u16,
            !0,
        );
        let bytes = request.unwrap().reply().unwrap().data;
        (size, bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub fn screenshot(&self, id: u32) -> Screenshot {
        let (size, words) = self.words(id);
        Screenshot {
            size,
            pixels: words.iter().map(|word| [16, 8, 0].map(|shift| (word >> shift) as u8)).collect(),
        }
    }

    /// The first screenshot that passes; a present may reach the server a moment after its call.
    #[track_caller]
    pub fn shows(&self, id: u32, what: &str, passes: impl Fn(&Screenshot) -> bool) -> Screenshot {
        eventually(what, || Some(self.screenshot(id)).filter(&passes))
    }
}

/// One of the system's programs, which must not load the libraries of a driver under test.
pub fn tool(name: &str) -> Command {
    let mut command = Command::new(name);
    command.env_remove("LD_LIBRARY_PATH");
    command
}

/// A window that is destroyed on drop.
pub struct Window {
    pub desktop: Arc<Desktop>,
    pub id: u32,
}

impl Window {
    pub fn resize(&self, [width, height]: [u32; 2]) {
        let size = xproto::ConfigureWindowAux::new().width(width).height(height);
        self.desktop.connection.configure_window(self.id, &size).unwrap().check().unwrap();
    }

    #[track_caller]
    pub fn turns(&self, color: [u8; 3]) {
        self.desktop.shows(self.id, &format!("a window of {color:?}"), |shot| shot.is_all(color));
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.desktop.connection.destroy_window(self.id).map(|request| request.check());
    }
}

impl handle::HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<handle::DisplayHandle<'_>, handle::HandleError> {
        let connection = std::ptr::NonNull::new(self.desktop.connection.get_raw_xcb_connection());
        // SAFETY: the window keeps its connection open.
        Ok(unsafe { handle::DisplayHandle::borrow_raw(handle::XcbDisplayHandle::new(connection, 0).into()) })
    }
}

impl handle::HasWindowHandle for Window {
    fn window_handle(&self) -> Result<handle::WindowHandle<'_>, handle::HandleError> {
        // SAFETY: the window exists until it is dropped.
        Ok(unsafe {
            handle::WindowHandle::borrow_raw(handle::XcbWindowHandle::new(self.id.try_into().unwrap()).into())
        })
    }
}
