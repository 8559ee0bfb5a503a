"""Two things that WebDriver cannot do: `drag FOLDER` offers a folder as a file manager would, and
`capture FILE [WINDOW_ID]` saves a picture of the screen, or of one window."""

import sys
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("GdkX11", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GdkX11, Gtk


def drag(folder):
    # A pop-up is placed by us and not by the window manager, and stays above the app.
    window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=40, default_height=40)
    window.move(0, 0)
    window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
    window.drag_source_add_uri_targets()

    def hand_over(_window, _context, data, *_):
        data.set_uris([Path(folder).as_uri()])
        print("asked", flush=True)

    window.connect("map-event", lambda *_: print("shown", flush=True))
    window.connect("drag-data-get", hand_over)
    window.connect("drag-end", lambda *_: Gtk.main_quit())
    window.show()
    Gtk.main()


def capture(file, window_id=None):
    window = Gdk.get_default_root_window()
    if window_id:
        window = GdkX11.X11Window.foreign_new_for_display(window.get_display(), int(window_id))
    Gdk.pixbuf_get_from_window(window, 0, 0, window.get_width(), window.get_height()).savev(file, "png", [], [])


{"drag": drag, "capture": capture}[sys.argv[1]](*sys.argv[2:])
