"""A GTK 3 window whose menu and toolbar work on the field that has the focus."""

import json

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

window = Gtk.Window(title="Vault")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
window.add(column)
bar, tools, menu = Gtk.MenuBar(), Gtk.Toolbar(), Gtk.Menu()
bar.append(Gtk.MenuItem(label="_Edit", use_underline=True, submenu=menu))
column.add(bar)
column.add(tools)


def field(name, **properties):
    entry = Gtk.Entry(**properties)
    entry.get_accessible().set_name(name)
    column.add(entry)
    return entry


def button(name, act):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", lambda _: act())
    column.add(widget)


def command(name, act):
    item = Gtk.MenuItem(label="_" + name, use_underline=True)
    item.connect("activate", lambda _: act())
    menu.append(item)


def paste():
    window.get_focus().paste_clipboard()


def find():
    entry = window.get_focus()
    note.set_text(entry.get_chars(*entry.get_selection_bounds() or (0, 0)))


note = field("Note")
saved = field("Saved", visibility=False, text="Swordfish")
new = field("New", visibility=False)
command("Copy", lambda: window.get_focus().copy_clipboard())
command("Paste", paste)
command("Find", find)
tool = Gtk.ToolButton(label="Insert")
tool.connect("clicked", lambda _: paste())
tools.add(tool)
button("Show", lambda: saved.set_visibility(True))
button("Take", lambda: Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text(saved.get_text(), -1))
button("Send", lambda: print(json.dumps([entry.get_text() for entry in (note, saved, new)]), flush=True))
window.show_all()
Gtk.main()
