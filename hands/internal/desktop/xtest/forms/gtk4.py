"""A GTK 4 account form. Send prints its fields as JSON and quits."""

import json

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

loop = GLib.MainLoop()
window = Gtk.Window(title="Account", titlebar=Gtk.HeaderBar())
grid = Gtk.Grid(row_spacing=6, column_spacing=6, margin_top=12, margin_start=12, margin_end=12, margin_bottom=12)
window.set_child(grid)


def row(number, label, widget):
    caption = Gtk.Label(label=label)
    caption.set_mnemonic_widget(widget)
    grid.attach(caption, 0, number, 1, 1)
    grid.attach(widget, 1, number, 1, 1)
    return widget


user = row(0, "User", Gtk.Entry())
# An entry that is merely invisible has the role of any other.
saved = row(1, "Saved", Gtk.Entry(visibility=False, text="Swordfish"))
show = Gtk.Button(label="Show")
show.connect("clicked", lambda _: saved.set_visibility(True))
grid.attach(show, 2, 1, 1, 1)
plan = row(2, "Plan", Gtk.DropDown.new_from_strings(["Free", "Team", "Campus"]))
seats = row(3, "Seats", Gtk.SpinButton.new_with_range(1, 99, 1))
volume = row(4, "Volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
news = Gtk.CheckButton(label="Newsletter")
grid.attach(news, 1, 5, 1, 1)
row(6, "Spare", Gtk.PasswordEntry(text="Swordfish"))


def send(_):
    fields = {
        "user": user.get_text(),
        "saved": saved.get_text(),
        "plan": plan.get_selected_item().get_string(),
        "seats": int(seats.get_value()),
        "volume": int(volume.get_value()),
        "news": news.get_active(),
    }
    print(json.dumps(fields))
    loop.quit()


button = Gtk.Button(label="Send")
button.connect("clicked", send)
grid.attach(button, 1, 7, 1, 1)
window.present()
loop.run()
