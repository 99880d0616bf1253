"""Works the panels as a person does: only controls that are visible and enabled, by mouse and keyboard."""

import time

from PyQt5.QtCore import QEvent, QPoint, Qt, QTimer
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QLabel, QTabBar, QWidget

from Testing.host.pythonqt import FileDialog


class User:
    def __init__(self, window):
        self.window = window

    def find(self, name, kind=QWidget):
        self.look()
        controls = self.window.findChildren(kind, name)
        assert controls, f"there is no control {name}"
        return max(controls, key=QWidget.isVisible)

    def usable(self, name, kind=QWidget):
        control = self.find(name, kind)
        assert control.isVisible() and control.isEnabled(), f"{name} is hidden or disabled"
        return control

    def look(self):
        for _ in range(3):
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def open_tab(self, title):
        tabs = self.usable("Tabs", QTabBar)
        index = [tabs.tabText(number) for number in range(tabs.count())].index(title)
        QTest.mouseClick(tabs, Qt.LeftButton, pos=tabs.tabRect(index).center())

    def unfold(self, name):
        if (section := self.usable(name)).collapsed:
            QTest.mouseClick(section, Qt.LeftButton, pos=QPoint(10, 10))

    def click(self, name, *, path=None, answer=None):
        """`path` is what to choose in a file dialog, and `answer` the button to press in a message box."""
        FileDialog.answers[:] = [] if path is None else [path]
        button = self.usable(name)
        self.question, watch = None, QTimer()
        watch.timeout.connect(lambda: self._answer(answer))
        watch.start(0)
        QTest.mouseClick(button, Qt.LeftButton, pos=QPoint(8, button.height() // 2))
        watch.stop()
        assert (self.question is None) == (answer is None), self.question or "nothing was asked"

    def _answer(self, button):
        if box := QApplication.activeModalWidget():
            self.question = box.text()
            (box.button(button) if button else box.buttons()[-1]).click()

    def run(self, name, **choices):
        self.click(name, **choices)
        self.wait()

    def type(self, name, text):
        control = self.usable(name)
        control = getattr(control, "edit", control)
        control.selectAll()
        QTest.keyClick(control, Qt.Key_Delete)
        QApplication.clipboard().setText(str(text))
        QTest.keyClick(control, Qt.Key_V, Qt.ControlModifier)
        QTest.keyClick(control, Qt.Key_Return)

    def choose(self, name, text):
        box = self.usable(name)
        index = box.findText(text)
        assert index >= 0, f"{name} offers {self.choices(name)}"
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(box.view(), Qt.Key_Return)

    def point_at(self, name, text):
        """Open the list, move to a row, and leave with Esc."""
        box = self.usable(name)
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key_Escape)

    def choices(self, name):
        box = self.find(name)
        return [box.itemText(index) for index in range(box.count())]

    def toggle(self, name, text):
        control = self.usable(name)
        items = getattr(control, "list", control)
        items.setCurrentItem(items.findItems(text, Qt.MatchExactly)[0])
        QTest.keyClick(items, Qt.Key_Space)

    def read(self, name):
        label = self.find(name, QLabel)
        return label.text() if label.isVisible() else ""

    def wait(self, until=None, seconds=600):
        """Let the event loop run until all work is done, or until the condition holds.

        The refresh after one job may start another, so the queue must be empty both before and after a look.
        """
        from EntropyRadiomicsSlicer.process.queue import sharedQueue

        deadline = time.monotonic() + seconds
        while True:
            was_idle = not sharedQueue().jobs
            self.look()
            if until() if until else was_idle and not sharedQueue().jobs:
                return
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.01)
