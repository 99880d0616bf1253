"""A main window with the module's panel and views of the scene, for looking at and for screenshots.

The views follow the same MRML nodes as Slicer's. Images are drawn by Slicer's own displayable managers, and charts
by the VTK class that Slicer's plot view uses. Drawing needs OpenGL, and so a display such as Xvfb.
"""

import numpy as np
import slicer
import vtk
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QImage, QPixmap
from PyQt5.QtWidgets import QGridLayout, QLabel, QScrollArea, QTableWidget, QTableWidgetItem, QWidget
from vtk.util.numpy_support import vtk_to_numpy

from Testing.host import mrml
from Testing.host.pythonqt import real

PANEL_WIDTH = 470
VIEW_SIZE = (470, 430)
_PENS = {"solid": 1, "dash": 2, "dot": 3, "dash-dot": 4, "dash-dot-dot": 5}
_MARKERS = {"none": 0, "cross": 1, "plus": 2, "square": 3, "circle": 4, "diamond": 5}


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
        self.panel, self.image, self.chart, self.table = QScrollArea(), QLabel(), QLabel(), QTableWidget()
        self.panel.setWidgetResizable(True)
        self.panel.setFixedWidth(PANEL_WIDTH)
        grid = QGridLayout(self)
        grid.addWidget(self.panel, 0, 0, 2, 1)
        grid.addWidget(self.table, 1, 1, 1, 2)
        for column, view in enumerate((self.image, self.chart), 1):
            view.setFixedSize(*VIEW_SIZE)
            grid.addWidget(view, 0, column)
        self.resize(0, 780)
        self.show()

    def select_module(self, name):
        widget = slicer.util.getModule(name).widgetRepresentation()
        self.panel.setWidget(real(widget))
        widget.self().enter()

    def shown_table(self):
        view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLTableViewNode")
        return view.GetTableNode() if view else None

    def shown_chart(self):
        view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode")
        return view.GetPlotChartNode() if view else None

    def draw(self):
        node = self.sliceLogic.GetSliceNode()
        offset = node.GetSliceOffset()
        self.sliceLogic.ResizeSliceNode(*VIEW_SIZE)
        self.sliceLogic.FitSliceToBackground(*VIEW_SIZE)
        node.SetSliceOffset(offset)
        self.mapper.SetInputConnection(self.sliceLogic.GetImageDataConnection())
        self.image.setPixmap(_picture(self.sliceWindow))
        if chart := self.shown_chart():
            view = _chart_view(chart)
            self.chart.setPixmap(_picture(view.GetRenderWindow()))
        if node := self.shown_table():
            self.table.setRowCount(node.GetNumberOfRows())
            self.table.setColumnCount(node.GetNumberOfColumns())
            self.table.setHorizontalHeaderLabels(map(node.GetColumnName, range(node.GetNumberOfColumns())))
            for row, column in np.ndindex(node.GetNumberOfRows(), node.GetNumberOfColumns()):
                self.table.setItem(row, column, QTableWidgetItem(node.GetCellText(row, column)))
            self.table.verticalHeader().setDefaultSectionSize(22)
            self.table.resizeColumnsToContents()

    def prepare_to_draw(self):
        """Call this while the scene is empty: the managers learn of nodes as they are added."""
        window, renderer = vtk.vtkRenderWindow(), vtk.vtkRenderer()
        window.SetSize(*VIEW_SIZE)
        window.AddRenderer(renderer)
        window.SetInteractor(vtk.vtkRenderWindowInteractor())
        mapper, actor = vtk.vtkImageMapper(), vtk.vtkActor2D()
        mapper.SetColorWindow(255)
        mapper.SetColorLevel(127.5)
        actor.SetMapper(mapper)
        renderer.AddViewProp(actor)
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        factory.SetMRMLApplicationLogic(mrml.logics["Application"])
        for name in ("vtkMRMLSegmentationsDisplayableManager2D", "vtkMRMLColorLegendDisplayableManager"):
            factory.RegisterDisplayableManager(name)
        self.managers = factory.InstantiateDisplayableManagers(renderer)
        self.managers.SetMRMLDisplayableNode(self.sliceLogic.GetSliceNode())
        self.sliceWindow, self.mapper = window, mapper


def _chart_view(node):
    view, chart = vtk.vtkContextView(), vtk.vtkChartXY()
    view.GetRenderWindow().SetSize(*VIEW_SIZE)
    view.GetScene().AddItem(chart)
    for series in map(node.GetNthPlotSeriesNode, range(node.GetNumberOfPlotSeriesNodes())):
        plot = chart.AddPlot(vtk.vtkChart.LINE)
        plot.SetInputData(series.GetTableNode().GetTable(), series.GetXColumnName(), series.GetYColumnName())
        plot.SetColorF(*series.GetColor())
        plot.SetWidth(series.GetLineWidth())
        plot.GetPen().SetLineType(_PENS[series.GetLineStyleAsString(series.GetLineStyle())])
        plot.SetMarkerStyle(_MARKERS[series.GetMarkerStyleAsString(series.GetMarkerStyle())])
        plot.SetMarkerSize(series.GetMarkerSize())
        plot.SetLabel(series.GetName())
    chart.SetTitle(node.GetTitle())
    chart.GetTitleProperties().SetFontSize(node.GetTitleFontSize())
    chart.SetShowLegend(node.GetLegendVisibility())
    chart.GetLegend().GetLabelProperties().SetFontSize(node.GetLegendFontSize())
    axes = {vtk.vtkAxis.BOTTOM: (node.GetXAxisTitle(), node.GetXAxisRange())}
    axes[vtk.vtkAxis.LEFT] = (node.GetYAxisTitle(), node.GetYAxisRange())
    for side, (title, limits) in axes.items():
        axis = chart.GetAxis(side)
        axis.SetTitle(title or "")
        axis.GetTitleProperties().SetFontSize(node.GetAxisTitleFontSize())
        axis.SetBehavior(vtk.vtkAxis.FIXED)
        axis.SetUnscaledRange(limits)
        axis.Update()
    return view


def _picture(window):
    window.Render()
    capture = vtk.vtkWindowToImageFilter()
    capture.SetInput(window)
    capture.ReadFrontBufferOff()
    capture.Update()
    width, height, _ = capture.GetOutput().GetDimensions()
    pixels = vtk_to_numpy(capture.GetOutput().GetPointData().GetScalars()).reshape(height, width, 3)[::-1].tobytes()
    return QPixmap.fromImage(QImage(pixels, width, height, 3 * width, QImage.Format_RGB888), Qt.AutoColor)
