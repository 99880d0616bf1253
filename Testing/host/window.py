"""A main window with the module's panel. Its views are Slicer's view nodes, and nothing is drawn."""

import slicer
import vtk
from PyQt5.QtWidgets import QApplication, QScrollArea, QVBoxLayout, QWidget

from Testing.host import mrml, widgets
from Testing.host.pythonqt import real

PANEL_SIZE = (490, 780)


class _Contents(QWidget):
    """Slicer's panel from a module's second visit on: it heeds the least height, and not that which the text needs."""

    def __init__(self, module):
        super().__init__()
        self.setLayout(_WithoutWrapping())
        self.layout().addWidget(module)


class _WithoutWrapping(QVBoxLayout):
    def hasHeightForWidth(self):
        return False


class MainWindow(QWidget):
    def __init__(self):
        super().__init__(objectName="qSlicerMainWindow")
        self.layoutLogic = slicer.vtkMRMLLayoutLogic()
        self.layoutLogic.SetMRMLScene(slicer.mrmlScene)
        self.layoutLogic.GetLayoutNode().SetViewArrangement(slicer.vtkMRMLLayoutNode.SlicerLayoutInitialView)
        self.sliceLogic = slicer.vtkMRMLSliceLogic()
        self.sliceLogic.SetMRMLApplicationLogic(mrml.logics["Application"])
        self.sliceLogic.SetMRMLScene(slicer.mrmlScene)
        self.sliceLogic.SetSliceNode(slicer.mrmlScene.GetSingletonNode("Red", "vtkMRMLSliceNode"))
        sliceLogics = vtk.vtkCollection()
        sliceLogics.AddItem(self.sliceLogic)
        mrml.logics["Application"].SetSliceLogics(sliceLogics)
        self.layouts = QApplication.instance().layouts = widgets.qMRMLLayoutManager()
        self.panel = QScrollArea()
        self.panel.setWidgetResizable(True)
        QVBoxLayout(self).addWidget(self.panel)
        self.resize(*PANEL_SIZE)
        self.show()

    def select_module(self, name):
        widget = slicer.util.getModule(name).widgetRepresentation()
        self.panel.setWidget(_Contents(real(widget)))
        widget.self().enter()

    def shown_table(self):
        view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLTableViewNode")
        return view.GetTableNode() if view else None

    def shown_chart(self):
        view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode")
        return view.GetPlotChartNode() if view else None

    def plot_view(self):
        """The VTK chart of the plot view."""
        return self.layouts.plotWidget(0).plotView().chart()
