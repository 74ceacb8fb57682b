//! A bare window on the X server that `DISPLAY` names.

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle,
    XcbWindowHandle,
};
use std::sync::Arc;
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, ImageFormat, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

/// It closes with its connection.
pub struct Window {
    connection: XCBConnection,
    screen: usize,
    id: u32,
}

impl Window {
    /// Opens one of [`SIZE`](crate::SIZE) that no window manager resizes.
    pub fn open() -> Arc<Self> {
        let (connection, screen) = XCBConnection::connect(None).expect("`present` needs an X server");
        let (id, root) = (connection.generate_id().unwrap(), connection.setup().roots[screen].root);
        let ([width, height], settings) =
            (crate::SIZE.map(|side| side as u16), CreateWindowAux::new().override_redirect(1));
        connection
            .create_window(0, id, root, 0, 0, width, height, 0, WindowClass::INPUT_OUTPUT, 0, &settings)
            .unwrap();
        connection.map_window(id).unwrap().check().unwrap();
        Arc::new(Self { connection, screen, id })
    }

    /// Whether a pixel has this `0xRRGGBB`, or gets it within two seconds.
    pub(crate) fn turns(&self, [x, y]: [i16; 2], color: u32) -> bool {
        (0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            let pixel = self.connection.get_image(ImageFormat::Z_PIXMAP, self.id, x, y, 1, 1, !0).unwrap();
            pixel.reply().unwrap().data[..3] == color.to_le_bytes()[..3]
        })
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let connection = std::ptr::NonNull::new(self.connection.get_raw_xcb_connection());
        // SAFETY: the window owns its connection.
        Ok(unsafe { DisplayHandle::borrow_raw(XcbDisplayHandle::new(connection, self.screen as i32).into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the window lasts as long as its connection.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(self.id.try_into().unwrap()).into()) })
    }
}
