"""NIfTI-1, NIfTI-2 and Analyze files.

ITK's reader turns NaN into 0, pads a truncated file without a word, and picks the sform or the qform by a rule that can
differ between an image and its mask. So nibabel reads the header, and the voxels are read here.
"""

from __future__ import annotations

import io
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.analyze import AnalyzeHeader
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.formats import damaged, data_files
from EntropyRadiomicsLib.io.images.compression import read_bytes, read_start
from EntropyRadiomicsLib.io.images.raster import Raster, check_size, native, real_voxels
from EntropyRadiomicsLib.io.images.volumes import TOLERANCE, Nifti, check_grid, grid_of, is_sheared, vector

_MILLIMETRES = {1: 1000.0, 3: 0.001}  # by unit code: metres and micrometres
_SCANNER, _FIRST_TEMPLATE = 1, 3  # codes of a form's space
_SAME_SIZE = 0.01
_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_CHUNK = 1 << 20


def read_nifti(path: Path, *, several: bool = False) -> Raster:
    """With `several`, a file of several volumes has them along a fourth axis."""
    try:
        header = _header(path)
        size = tuple(map(int, header["dim"][1 : header["dim"][0] + 1]))
        dtype = header.get_data_dtype()
    except (HeaderDataError, WrapStructError, KeyError) as error:
        raise damaged(path, "its header is not valid") from error
    if not size or not dtype.itemsize or 8 * dtype.itemsize != header["bitpix"]:
        raise damaged(path, "its header does not say what a voxel is")
    check_size(str(path), size[:4], several=several)
    x, y, z = (*size, 1, 1)[:3]
    values, precision = _voxels(path, header, size)
    array: NDArray[Any]
    if dtype.names:  # RGB
        array = np.moveaxis(values.view(np.uint8).reshape(-1, z, y, x, dtype.itemsize), 0, 3).reshape(z, y, x, -1)
    else:
        array = values.reshape(z, y, x) if values.size == x * y * z else np.moveaxis(values.reshape(-1, z, y, x), 0, -1)
    grid, warnings = _grid(path, header, (z, y, x), is_flat=len(size) < 3)
    volume = grid.with_array(real_voxels(array, str(path)))
    return Raster(str(path), volume, precision=precision, has_two_axes=len(size) == 2, warnings=warnings)


def _header(path: Path) -> Nifti1Header:
    """Unchecked, as nibabel's checks would put 1 in the place of a missing pixel size."""
    start = read_start(path, Nifti2Header.sizeof_hdr)
    kind = next((kind for kind in (Nifti2Header, Nifti1Header, AnalyzeHeader) if kind.may_contain_header(start)), None)
    if kind is None:
        raise damaged(path, "it does not start as NIfTI does")
    kind = Nifti2Header if kind is Nifti2Header else Nifti1Header  # Analyze has the same size, type and scale fields
    header: Nifti1Header = kind.from_fileobj(io.BytesIO(start[: kind.sizeof_hdr]), check=False)
    return header


def _voxels(path: Path, header: Nifti1Header, size: tuple[int, ...]) -> tuple[NDArray[Any], float]:
    """The values, flat and scaled, and the step between them if they were stored as scaled integers."""
    check_size(str(path), (math.prod(size),))
    offset, dtype, parts = float(header["vox_offset"]), header.get_data_dtype(), data_files(path)
    if not 0 <= offset < 2**31:
        raise damaged(path, "its header does not say where the voxels start")
    start = int(offset) if parts else max(int(offset), header.single_vox_offset)
    values = native(read_bytes(parts[0] if parts else path, start, math.prod(size) * dtype.itemsize).view(dtype))
    slope, intercept = float(header["scl_slope"]), float(header["scl_inter"])
    intercept = intercept if math.isfinite(intercept) else 0
    if not slope or not math.isfinite(slope) or (slope, intercept) == (1, 0) or dtype.kind not in "iuf":
        return values, 0
    # Computed in double precision and kept in single, as ITK does, so that other tools see the same values.
    scaled = np.empty(values.shape, np.float64 if values.dtype == np.float64 else np.float32)
    for at in range(0, values.size, _CHUNK):
        scaled[at : at + _CHUNK] = values[at : at + _CHUNK].astype(np.float64) * slope + intercept
    return scaled, abs(slope) if dtype.kind in "iu" else 0


def _grid(path: Path, header: Nifti1Header, shape: tuple[int, ...], *, is_flat: bool) -> tuple[Volume, tuple[str, ...]]:
    """Where the voxels lie, and a warning if the header contradicts itself."""
    if not header["magic"].item().startswith(b"n"):
        from EntropyRadiomicsLib.io.images.itk import analyze_grid

        return analyze_grid(path), ()
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1.0)
    stated = np.abs(header["pixdim"][3:0:-1].astype(float)) * unit
    stated[np.equal(shape, 1) & ~(stated > 0)] = 1
    forms = _forms(path, header, shape, stated, unit)
    if not forms:
        plain = Volume(np.broadcast_to(False, shape), vector(stated))
        check_grid(plain, str(path))
        return plain, ()
    code = int(header["sform_code"])
    grid, doubt = _measuring_grid(path, forms, code, stated)
    is_stretched = grid is not forms.get("sform", grid) and not doubt
    if np.allclose(grid.spacing, stated, rtol=1e-5):  # the same size, without the round-off of a rotation
        grid = replace(grid, spacing=vector(stated))
    moves = {name: _move(grid, form) for name, form in forms.items()}
    if is_flat and abs(grid.axes[0][2]) > 1 - 1e-6:  # a 2D file says nothing of where its plane is
        grid = Volume(grid.array, (1.0, *grid.spacing[1:]), (*grid.origin[:2], 0.0), (Volume.axes[0], *grid.axes[1:]))
    return Nifti(grid.array, grid.spacing, grid.origin, grid.axes, None, moves, code == _SCANNER, is_stretched), doubt


def _forms(path: Path, header: Nifti1Header, shape: tuple[int, ...], stated: Floats, unit: float) -> dict[str, Volume]:
    """The grid by each form that the header has. One that makes no grid is left out, unless it is the only one."""
    affines = {}
    if header["sform_code"] > 0:
        affines["sform"] = header.get_sform()
    if header["qform_code"] > 0:
        tidy = header.copy()
        tidy["pixdim"][:4] = -1 if header["pixdim"][0] < 0 else 1, *stated[::-1] / unit
        try:
            affines["qform"] = tidy.get_qform()
        except ValueError:  # its quaternion is no rotation
            affines["qform"] = np.zeros((4, 4))
    forms, refusal = {}, None
    for name, affine in affines.items():
        affine = _RAS_TO_LPS @ np.diag([unit, unit, unit, 1]) @ affine[:, [2, 1, 0, 3]]
        if shape[0] == 1 and not affine[:3, 0].any():
            affine[:3, 0] = np.cross(affine[:3, 2], affine[:3, 1])
        try:
            with np.errstate(invalid="ignore"):
                check_grid(grid := grid_of(shape, affine), str(path))
            forms[name] = grid
        except InputError as error:
            refusal = error
    if refusal and not forms:
        raise refusal
    return forms


def _measuring_grid(path: Path, forms: dict[str, Volume], code: int, stated: Floats) -> tuple[Volume, tuple[str, ...]]:
    """The sform's grid, unless its voxels are not of the size that pixdim states. `code` is that of the sform."""
    if "sform" not in forms:
        return forms["qform"], ()
    sform, qform = forms["sform"], forms.get("qform")
    sizes, slants = np.array(sform.spacing), np.linalg.norm(np.linalg.inv(sform.axes), axis=0)
    agrees = np.isclose([sizes, sizes / slants], stated, rtol=_SAME_SIZE).any(axis=0)  # or gives the planes' distance
    if (agrees | ~(stated > 0) | np.equal(sform.array.shape, 1)).all():
        return sform, ()
    if is_sheared(sform) and np.isclose(abs(np.linalg.det(sform.affine)), stated.prod(), rtol=_SAME_SIZE):
        # dcm2niix's sform of a tilted scan has the right slant and volume, but stretches the pixels. It is left in the
        # copy that is straightened, too, whose qform is then no longer the rotation nearest to it.
        left, _, right = np.linalg.svd(sform.axes)
        if qform and not np.allclose(qform.axes, left @ right, atol=0.02):
            return qform, ()
        return replace(sform, spacing=vector(stated * (slants[0], 1, 1))), ()
    by_sform, by_pixdim = ("×".join(f"{step:.4g}" for step in steps[::-1]) for steps in (sizes, stated))
    conflict = f"the header gives voxels of {by_sform} mm in its sform, and of {by_pixdim} mm in pixdim"
    if np.allclose(stated, 1) and not (qform and code >= _FIRST_TEMPLATE):
        return sform, (f"{conflict}; the first is used",)
    if (qform and code != _SCANNER) or (np.allclose(sizes, 1) and stated.all()):
        return qform or replace(sform, spacing=vector(stated)), (f"{conflict}; the second is used",)
    raise InputError(f"In {path}, {conflict}. Correct the one that is wrong, or convert the scan again.")


def _move(grid: Volume, form: Volume) -> Floats:
    """The matrix from the grid's places to the form's; exactly the identity where they differ by round-off."""
    drift = np.abs(np.linalg.solve(grid.affine, form.affine) - np.eye(4)) @ [*np.subtract(grid.array.shape, 1), 1]
    return np.eye(4) if drift.max() <= TOLERANCE else form.affine @ np.linalg.inv(grid.affine)
