"""The panels' settings, kept in the module's parameter node so that they are saved with the scene."""

from __future__ import annotations

import json
from typing import Any

import slicer

MODULE = "EntropyRadiomics"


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


def setValue(key: str, newValue: Any) -> None:
    parameterNode().SetParameter(key, json.dumps(newValue))


def keys(prefix: str) -> list[str]:
    return [key for key in parameterNode().GetParameterNames() if key.startswith(prefix)]


def roles(prefix: str) -> list[str]:
    parameters = parameterNode()
    everyRole = map(parameters.GetNthNodeReferenceRole, range(parameters.GetNumberOfNodeReferenceRoles()))
    return [role for role in everyRole if role.startswith(prefix)]


def node(role: str) -> Any:
    return parameterNode().GetNodeReference(role)


def setNode(role: str, newNode: Any) -> None:
    parameters = parameterNode()
    parameters.SetNodeReferenceID(role, newNode.GetID() if newNode else None)
    parameters.Modified()
