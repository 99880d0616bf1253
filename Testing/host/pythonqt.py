"""The `qt` module as Slicer's PythonQt presents it, over PyQt5. The module under test sees only these wrappers.

The rules that differ from PyQt, all of which are enforced here:

- A Qt property hides its getter, and an attribute that is not a property cannot be set.
- Methods take no keyword arguments, and enums are flat.
- A slot is given as many of a signal's arguments as it declares, even those with defaults.
- An unknown signal connects nothing. PythonQt returns False; the host raises.
- Of a CTK or qMRML class, only properties, slots, invokables and signals can be seen.
- An object without a parent is destroyed with its last Python reference.
"""

import inspect
import types
import weakref

from PyQt5 import QtCore, QtGui, QtWidgets, sip, uic

slot_errors = []
"""Slicer only prints what a slot raises. The tests fail on it."""

_classes = {}


def real(value):
    """The PyQt object behind a wrapper, for the tests to click on."""
    if isinstance(value, list | tuple):
        return [real(item) for item in value]
    if isinstance(value, WrapperType):
        return value._class
    return value._object if isinstance(value, Wrapper) else value


def wrapped(value):
    if isinstance(value, list):
        return tuple(wrapped(item) for item in value)
    if not isinstance(value, sip.simplewrapper) or hasattr(value, "__int__"):
        return value
    wrapper = getattr(value, "_wrapper", lambda: None)()
    if wrapper is None:
        wrapper = object.__new__(wrapper_class(type(value)))
        wrapper._adopt(value)
    return wrapper


def _positional(method):
    return lambda *arguments: wrapped(method(*real(arguments)))


def _declared_arguments(slot):
    function = getattr(slot, "__func__", slot)
    if not inspect.isfunction(function) or function.__code__.co_flags & inspect.CO_VARARGS:
        return None
    return function.__code__.co_argcount - inspect.ismethod(slot)


class WrapperType(type):
    def __getattr__(cls, name):
        member = getattr(cls._class, name)
        if isinstance(member, type):
            raise AttributeError(f"use flat enums, not {cls.__name__}.{name}")
        return _positional(member) if callable(member) else member


class Wrapper(metaclass=WrapperType):
    _class = None

    def __init_subclass__(cls):
        if "_class" not in vars(cls):
            raise TypeError("the host does not model Python subclasses of Qt classes")

    def __init__(self, *arguments):
        self._adopt(self._class(*real(arguments)))

    def _adopt(self, instance):
        vars(self)["_object"] = instance
        instance._wrapper = weakref.ref(self)

    def _property(self, name):
        if isinstance(self._object, QtCore.QObject):
            meta = self._object.metaObject()
            if (index := meta.indexOfProperty(name)) >= 0:
                return meta.property(index)
        return None

    def __getattr__(self, name):
        if self._property(name):
            return wrapped(self._object.property(name))
        visible = getattr(self._class, "VISIBLE", None)
        if name.startswith("_") or not (visible is None or name in visible or hasattr(self._class.BASE, name)):
            raise AttributeError(f"{self._class.__name__} has no attribute {name}")
        member = getattr(self._object, name)
        if isinstance(member, QtCore.pyqtBoundSignal):
            raise AttributeError(f'connect by signature, as in connect("{name}()", slot), so that it can be checked')
        return _positional(member) if callable(member) else member

    def __setattr__(self, name, value):
        found = self._property(name)
        if not (found and found.isWritable() and self._object.setProperty(name, real(value))):
            raise AttributeError(f"cannot set {self._class.__name__}.{name} to {value!r}")

    def connect(self, signature, slot):
        known = self._object.metaObject().indexOfSignal(signature) >= 0
        if not known and signature not in getattr(self._class, "VISIBLE", ()):
            raise ValueError(f"{self._class.__name__} has no signal {signature}")
        name, parameters = signature.removesuffix(")").split("(")
        given = len(parameters.split(",")) if parameters else 0

        def call(*arguments):
            try:
                slot(*[wrapped(argument) for argument in arguments[:given]][: _declared_arguments(slot)])
            except Exception as error:  # noqa: BLE001 - reported at the end of each test
                slot_errors.append(error)

        getattr(self._object, name).connect(call)
        return True


def wrapper_class(cls):
    if cls not in _classes:
        _classes[cls] = WrapperType(cls.__name__, (Wrapper,), {"_class": cls})
    return _classes[cls]


class FileDialog(QtWidgets.QFileDialog):
    """The tests put the user's choices in `answers`: a path as typed, or that and the start of a file type's name.

    PythonQt's static functions return the path alone. Qt's own save dialog adds no suffix.
    """

    answers = []  # noqa: RUF012

    @classmethod
    def getExistingDirectory(cls, parent, caption, directory, /):
        return str(cls.answers.pop(0))

    def exec_(self):
        answer = self.answers.pop(0)
        self.typed, kind = answer if isinstance(answer, tuple) else (answer, None)
        if kind:
            self.selectNameFilter(next(name for name in self.nameFilters() if name.startswith(kind)))
        return 1

    def selectedFiles(self):
        return [str(self.typed)]


class UiLoader:
    """PyQt's loader takes a custom widget's class from the module that is named after its header."""

    def load(self, file, /):
        return wrapped(uic.loadUi(file.fileName()))


def _lookup(name):
    for module in (QtWidgets, QtGui, QtCore):
        if name.startswith("Q") and not name.startswith("QThread") and hasattr(module, name):
            return wrapper_class(getattr(module, name))
    raise AttributeError(name)


qt = types.ModuleType("qt")
qt.__getattr__ = _lookup
qt.QUiLoader = UiLoader
qt.QFileDialog = wrapper_class(FileDialog)
