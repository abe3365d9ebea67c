"""A GTK 3 account form. Send prints its fields as JSON and quits."""

import json

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

window = Gtk.Window(title="Account")
grid = Gtk.Grid(row_spacing=6, column_spacing=6, margin=12)
window.add(grid)


def row(number, label, widget):
    grid.attach(Gtk.Label(label=label, mnemonic_widget=widget), 0, number, 1, 1)
    grid.attach(widget, 1, number, 1, 1)
    return widget


user = row(0, "User", Gtk.Entry())
saved = row(1, "Saved", Gtk.Entry(visibility=False, text="Swordfish"))
show = Gtk.Button(label="Show")
show.connect("clicked", lambda _: saved.set_visibility(True))
grid.attach(show, 2, 1, 1, 1)
plan = row(2, "Plan", Gtk.ComboBoxText())
for name in ("Free", "Team", "Campus"):
    plan.append_text(name)
plan.set_active(0)
seats = row(3, "Seats", Gtk.SpinButton.new_with_range(1, 99, 1))
volume = row(4, "Volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1))
news = Gtk.CheckButton(label="Newsletter")
grid.attach(news, 1, 5, 1, 1)


def send(_):
    fields = {
        "user": user.get_text(),
        "saved": saved.get_text(),
        "plan": plan.get_active_text(),
        "seats": int(seats.get_value()),
        "volume": int(volume.get_value()),
        "news": news.get_active(),
    }
    print(json.dumps(fields))
    Gtk.main_quit()


button = Gtk.Button(label="Send")
button.connect("clicked", send)
grid.attach(button, 1, 6, 1, 1)
window.show_all()
Gtk.main()
