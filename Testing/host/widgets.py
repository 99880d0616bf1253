"""Stand-ins for the CTK and qMRML widgets that the module uses.

`VISIBLE` lists the slots, invokables and signals that the real class has too. `audit.py` checks them, and the
properties, against its header.
"""

import re

import slicer
import vtk
from PyQt5 import sip
from PyQt5.QtCore import QObject, QRect, QRegularExpression, Qt, pyqtProperty, pyqtSignal
from PyQt5.QtGui import QRegularExpressionValidator
from PyQt5.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QToolButton,
    QWidget,
)

from Testing.host.pythonqt import FileDialog


def _stored(kind, name, default):
    """A property that redraws its widget when it is set."""

    def write(self, value):
        self.__dict__[f"_{name}"] = value
        self._update()

    return pyqtProperty(kind, lambda self: self.__dict__.get(f"_{name}", default), write)


class _Loadable:
    """PyQt's loader of .ui files sets a property by calling its setter. The module cannot see these."""

    def __getattr__(self, name):
        field = name[3:4].lower() + name[4:]
        if name.startswith("set") and isinstance(getattr(type(self), field, None), pyqtProperty):
            return lambda value: setattr(self, field, value)
        raise AttributeError(name)


class ctkCollapsibleButton(_Loadable, QAbstractButton):
    BASE, VISIBLE = QAbstractButton, ()
    BAR = 26

    collapsed = _stored(bool, "collapsed", False)

    def __init__(self, parent=None):
        super().__init__(parent)
        self.setContentsMargins(0, self.BAR, 0, 0)
        self.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Maximum)
        self.clicked.connect(lambda: self.setProperty("collapsed", not self.collapsed))

    def _update(self):
        self.setMaximumHeight(self.BAR if self.collapsed else 16777215)
        for child in self.findChildren(QWidget, options=Qt.FindDirectChildrenOnly):
            child.setVisible(not self.collapsed)
        self.update()

    def showEvent(self, event):
        self._update()

    def hitButton(self, position):
        return position.y() < self.BAR

    def paintEvent(self, event):
        painter, option = QStylePainter(self), QStyleOptionButton()
        option.initFrom(self)
        option.rect = QRect(0, 0, self.width(), self.BAR)
        painter.drawControl(QStyle.CE_PushButtonBevel, option)
        painter.drawText(option.rect.adjusted(24, 0, 0, 0), Qt.AlignVCenter, self.text())
        option.rect = QRect(7, 7, 12, 12)
        arrow = QStyle.PE_IndicatorArrowRight if self.collapsed else QStyle.PE_IndicatorArrowDown
        painter.drawPrimitive(arrow, option)


class ctkPathLineEdit(_Loadable, QWidget):
    """Its button is named after it, for the tests to click. Only a path that fits the name filters is signalled."""

    BASE, VISIBLE = QWidget, ("currentPathChanged(QString)",)
    Dirs, Files, Readable, AdjustToMinimumContentsLength = 1, 2, 16, 2

    currentPathChanged = pyqtSignal(str)
    filters = _stored(int, "filters", 0)
    nameFilters = _stored("QStringList", "nameFilters", [])
    showHistoryButton = _stored(bool, "showHistoryButton", True)
    sizeAdjustPolicy = _stored(int, "sizeAdjustPolicy", 0)
    minimumContentsLength = _stored(int, "minimumContentsLength", 0)

    def __init__(self, parent=None):
        super().__init__(parent)
        self.edit, self._button, layout = QLineEdit(self), QToolButton(self), QHBoxLayout(self)
        layout.addWidget(self.edit)
        layout.addWidget(self._button)
        self.edit.textChanged.connect(
            lambda text: self.edit.hasAcceptableInput() and self.currentPathChanged.emit(text)
        )
        self._button.clicked.connect(lambda: self.edit.setText(str(FileDialog.answers.pop(0))))

    def showEvent(self, event):
        self._button.setObjectName(self.objectName() + ("File" if self.filters & self.Files else "Folder"))
        self._button.setToolTip("Open a dialog")

    def _update(self):
        endings = "|".join(re.findall(r"\*\.(\w+)", " ".join(self.nameFilters)))
        self.edit.setValidator(QRegularExpressionValidator(QRegularExpression(f".+({endings})"), self))


class ctkMessageBox(QMessageBox):
    BASE, VISIBLE = QMessageBox, ()

    def deleteLater(self):
        """`slicer.util.messageBox` asks for this before it shows the box; PyQt would delete it inside `exec_`."""


class qMRMLNodeComboBox(_Loadable, QComboBox):
    """The real class is a QWidget that holds a combo box, so none of QComboBox can be seen."""

    BASE = QWidget
    VISIBLE = ("setMRMLScene", "setCurrentNode", "currentNode", "nodeActivated(vtkMRMLNode*)")

    nodeActivated = pyqtSignal(object)
    nodeTypes = _stored("QStringList", "nodeTypes", [])
    hideChildNodeTypes = _stored("QStringList", "hideChildNodeTypes", [])
    noneEnabled = _stored(bool, "noneEnabled", False)
    noneDisplay = _stored(str, "noneDisplay", "None")
    addEnabled = _stored(bool, "addEnabled", True)
    removeEnabled = _stored(bool, "removeEnabled", True)

    def __init__(self, parent=None):
        super().__init__(parent)
        self._scene = self._highlighted = None
        self.highlighted.connect(lambda row: setattr(self, "_highlighted", self.itemData(row)))
        self.setEnabled(False)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda: self.nodeActivated.emit(self.currentNode()))

    def setMRMLScene(self, scene):
        self._scene = scene
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndImportEvent):
            scene.AddObserver(event, lambda *_: self._update())
        self.setEnabled(True)
        self._update()

    def currentNode(self):
        return self._scene.GetNodeByID(self.currentData()) if self._scene and self.currentData() else None

    def setCurrentNode(self, node):
        """The real class changes its node by sending Enter to its list, so it signals as if the user had chosen.

        It compares the node with the list's highlighted row, and not with the chosen one.
        """
        self._update()
        key = node.GetID() if node else ""
        if node and key == self._highlighted:
            return
        self._highlighted = key
        self.setCurrentIndex(self.findData(key))
        if self.currentNode():
            self.nodeActivated.emit(node)

    def _update(self):
        if self._scene is None or sip.isdeleted(self):
            return
        current = self.currentData()
        self.clear()
        if self.noneEnabled:
            self.addItem(self.noneDisplay, "")
        for node in (node for kind in self.nodeTypes for node in slicer.util.getNodesByClass(kind)):
            if not node.GetHideFromEditors() and not any(map(node.IsA, self.hideChildNodeTypes)):
                self.addItem(node.GetName(), node.GetID())
        self.setCurrentIndex(max(0, self.findData(current)))


class qMRMLSegmentSelectorWidget(_Loadable, QWidget):
    """As it is with `multiSelection`. It signals whenever its selection changes, whoever changed it.

    It keeps its IDs from node to node, drops those that are gone, and leaves a new segment unticked. When its node is
    deleted, it takes another. The real one's list drops down, and says "All" or the ticked names.
    """

    BASE = QWidget
    VISIBLE = (
        "setMRMLScene",
        "setCurrentNode",
        "currentNode",
        "setSelectedSegmentIDs",
        "segmentSelectionChanged(QStringList)",
    )

    segmentSelectionChanged = pyqtSignal("QStringList")
    noneEnabled = _stored(bool, "noneEnabled", False)
    multiSelection = _stored(bool, "multiSelection", False)
    horizontalLayout = _stored(bool, "horizontalLayout", False)
    segmentationNodeSelectorVisible = _stored(bool, "segmentationNodeSelectorVisible", True)

    def __init__(self, parent=None):
        super().__init__(parent)
        self._node, self._selected, self._tags = None, [], []
        self.list = QListWidget(self)
        QHBoxLayout(self).addWidget(self.list)
        self.list.itemChanged.connect(self._onTicked)

    def setMRMLScene(self, scene):
        def onRemoved(*_event):
            if self._node and not scene.IsNodePresent(self._node) and not sip.isdeleted(self):
                self.setCurrentNode(scene.GetFirstNodeByClass("vtkMRMLSegmentationNode"))

        scene.AddObserver(scene.NodeRemovedEvent, onRemoved)

    def currentNode(self):
        return self._node

    def setCurrentNode(self, node):
        for tag in self._tags:
            self._node.RemoveObserver(tag)
        events = (getattr(slicer.vtkSegmentation, f"Segment{name}") for name in ("Added", "Removed", "Modified"))
        self._node = node
        self._tags = [node.AddObserver(event, lambda *_: self._update()) for event in events] if node else []
        self._update()

    def _ids(self):
        return list(self._node.GetSegmentation().GetSegmentIDs()) if self._node else []

    def _update(self):
        if sip.isdeleted(self):
            return
        self.list.clear()
        self.list.addItems([self._node.GetSegmentation().GetSegment(key).GetName() for key in self._ids()])
        if self._ids():
            self.setSelectedSegmentIDs(self._selected)

    def setSelectedSegmentIDs(self, keys):
        assert self.multiSelection
        self.list.blockSignals(True)
        for row, key in enumerate(self._ids()):
            self.list.item(row).setCheckState(Qt.Checked if key in keys else Qt.Unchecked)
        self.list.blockSignals(False)
        self._onTicked()

    def _onTicked(self):
        ticked = [key for row, key in enumerate(self._ids()) if self.list.item(row).checkState() == Qt.Checked]
        if self._node and ticked != self._selected:
            self._selected = ticked
            self.segmentSelectionChanged.emit(ticked)


class qMRMLPlotView(QWidget):
    """Its VTK chart is given no plots."""

    BASE, VISIBLE = QWidget, ("chart",)

    def __init__(self, parent):
        super().__init__(parent)
        self._scene, self._chart = vtk.vtkContextScene(), vtk.vtkChartXY()
        self._scene.AddItem(self._chart)

    def chart(self):
        return self._chart


class qMRMLPlotWidget(QWidget):
    BASE, VISIBLE = QWidget, ("plotView", "mrmlPlotViewNode")

    def __init__(self):
        super().__init__()
        self._view = qMRMLPlotView(self)

    def plotView(self):
        return self._view

    def mrmlPlotViewNode(self):
        return slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode")


class qMRMLLayoutManager(QObject):
    BASE, VISIBLE = QObject, ("plotWidget", "mrmlSliceLogics")

    plotViewCount = pyqtProperty(int, lambda self: 1)

    def __init__(self):
        super().__init__()
        self._plot = qMRMLPlotWidget()

    def plotWidget(self, number):
        return [self._plot][number]

    def mrmlSliceLogics(self):
        return vtk.vtkCollection()
