"""A Qt 6 account form. Send prints its fields as JSON and quits."""

import json

from PyQt6 import QtCore, QtWidgets

app = QtWidgets.QApplication(["account"])
window = QtWidgets.QWidget(windowTitle="Account")
form = QtWidgets.QFormLayout(window)


def row(label, widget):
    form.addRow(label, widget)
    return widget


Echo = QtWidgets.QLineEdit.EchoMode
user = row("User", QtWidgets.QLineEdit())
saved = row("Saved", QtWidgets.QLineEdit("Swordfish", echoMode=Echo.Password))
row("", QtWidgets.QPushButton("Show", clicked=lambda: saved.setEchoMode(Echo.Normal)))
plan = row("Plan", QtWidgets.QComboBox())
plan.addItems(["Free", "Team", "Campus"])
seats = row("Seats", QtWidgets.QSpinBox(minimum=1, maximum=99))
volume = row("Volume", QtWidgets.QSlider(QtCore.Qt.Orientation.Horizontal, maximum=100))
news = row("", QtWidgets.QCheckBox("Newsletter"))


def send():
    fields = {
        "user": user.text(),
        "saved": saved.text(),
        "plan": plan.currentText(),
        "seats": seats.value(),
        "volume": volume.value(),
        "news": news.isChecked(),
    }
    print(json.dumps(fields))
    app.quit()


row("", QtWidgets.QPushButton("Send", clicked=send))
window.show()
app.exec()
