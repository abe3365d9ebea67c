"""A Qt 6 window whose menu and toolbar work on the field that has the focus."""

import json

from PyQt6 import QtWidgets

app = QtWidgets.QApplication(["vault"])
window = QtWidgets.QMainWindow(windowTitle="Vault")
window.setCentralWidget(QtWidgets.QWidget())
column = QtWidgets.QVBoxLayout(window.centralWidget())


def add(widget):
    column.addWidget(widget)
    return widget


def paste():
    window.focusWidget().paste()


def send():
    print(json.dumps([field.text() for field in (note, saved, new)]), flush=True)


Echo = QtWidgets.QLineEdit.EchoMode
note = add(QtWidgets.QLineEdit(accessibleName="Note"))
saved = add(QtWidgets.QLineEdit("Swordfish", accessibleName="Saved", echoMode=Echo.Password))
new = add(QtWidgets.QLineEdit(accessibleName="New", echoMode=Echo.Password))
menu = window.menuBar().addMenu("&Edit")
menu.addAction("&Copy", lambda: window.focusWidget().copy())
menu.addAction("&Paste", paste)
menu.addAction("&Find", lambda: note.setText(window.focusWidget().selectedText()))
window.addToolBar("Tools").addAction("Insert", paste)
add(QtWidgets.QPushButton("Show", clicked=lambda: saved.setEchoMode(Echo.Normal)))
add(QtWidgets.QPushButton("Take", clicked=lambda: app.clipboard().setText(saved.text())))
add(QtWidgets.QPushButton("Send", clicked=send))
window.show()
app.exec()
