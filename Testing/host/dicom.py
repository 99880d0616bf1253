"""`slicer.dicomDatabase`, as after an import that links to the files and copies none."""

from PyQt5.QtCore import QObject, pyqtProperty


class ctkDICOMDatabase(QObject):
    """`rows` has the PatientID, study UID, series UID and path of each file. A patient's key is a row number."""

    BASE = QObject
    VISIBLE = ("patients", "fieldForPatient", "studiesForPatient", "seriesForStudy", "filesForSeries")

    isOpen = pyqtProperty(bool, lambda self: True)

    def __init__(self):
        super().__init__()
        self.rows = []

    def _distinct(self, column, value):
        return list(dict.fromkeys(row[column + 1] for row in self.rows if row[column] == value))

    def _ids(self):
        return {str(key): one for key, one in enumerate(dict.fromkeys(row[0] for row in self.rows), 1)}

    def patients(self):
        return list(self._ids())

    def fieldForPatient(self, field, key):
        return {"PatientID": self._ids()}[field].get(key, "")

    def studiesForPatient(self, key):
        return self._distinct(0, self._ids().get(key))

    def seriesForStudy(self, study):
        return self._distinct(1, study)

    def filesForSeries(self, series):
        return self._distinct(2, series)
