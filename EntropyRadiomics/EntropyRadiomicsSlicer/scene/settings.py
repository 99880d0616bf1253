"""The panels' settings, kept in the module's parameter node so that they are saved with the scene."""

from __future__ import annotations

import json
from typing import Any

import slicer

MODULE = "EntropyRadiomics"
FORMAT = 1
"""The version of what a scene holds: these settings and the results' records. A scene that states none has 1."""


def parameterNode() -> Any:
    """The same node as `ScriptedLoadableModuleLogic.getParameterNode` gives."""
    node = slicer.mrmlScene.GetSingletonNode(MODULE, "vtkMRMLScriptedModuleNode")
    if node is None:
        node = slicer.vtkMRMLScriptedModuleNode()
        node.SetSingletonTag(MODULE)
        node.SetAttribute("ModuleName", MODULE)
        node.SetName(MODULE)
        node = slicer.mrmlScene.AddNode(node)
    return node


def value(key: str, default: Any = "") -> Any:
    text = parameterNode().GetParameter(key)
    return json.loads(text) if text else default


def isFromLaterVersion() -> bool:
    return value("Format", 1) > FORMAT


def _nodeToChange() -> Any:
    """The parameter node, with its format. Closing a scene empties the node, so that is stated at each change."""
    parameters = parameterNode()
    if not parameters.GetParameter("Format"):
        parameters.SetParameter("Format", str(FORMAT))
    return parameters


def setValue(key: str, newValue: Any) -> None:
    _nodeToChange().SetParameter(key, json.dumps(newValue))


def keys(prefix: str) -> list[str]:
    return [key for key in parameterNode().GetParameterNames() if key.startswith(prefix)]


def roles(prefix: str) -> list[str]:
    parameters = parameterNode()
    everyRole = map(parameters.GetNthNodeReferenceRole, range(parameters.GetNumberOfNodeReferenceRoles()))
    return [role for role in everyRole if role.startswith(prefix)]


def node(role: str) -> Any:
    return parameterNode().GetNodeReference(role)


def setNode(role: str, newNode: Any) -> None:
    parameters = _nodeToChange()
    parameters.SetNodeReferenceID(role, newNode.GetID() if newNode else None)
    parameters.Modified()
