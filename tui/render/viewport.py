"""Which cell of a board each pixel shows. A terminal cell holds two pixels, one above the other."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.contest.searching import Board

Indices = NDArray[np.intp]
LARGEST = 24  # pixels across a cell
EVEN_ENOUGH = 0.85  # cells are all one size if the board then fills this much of what it could
EPSILON = 1e-9
WALL_LEVELS = 4


@dataclass(frozen=True)
class Camera:
    zoom: float | None = None  # pixels a cell. None fits it all
    x: float = 0  # the middle of the picture, in cells from the top left
    y: float = 0


def fitting_zoom(board: Board, width: int, height: int) -> float:
    def most(side: int) -> float:
        """Pixels for each square of side × side cells."""
        across, down = ceil(board.width / side), ceil(board.height / side)
        return min(max(1, width) / across, max(1, 2 * height) / down, LARGEST)

    side = ceil(1 / most(1) - EPSILON)
    scale = most(side)
    return (int(scale) if int(scale) >= EVEN_ENOUGH * scale else scale) / side


@lru_cache(maxsize=4)
def _blocks(board: Board, side: int) -> tuple[Indices, Indices, Indices]:
    """For each square of side × side cells: a free cell in it, a wall, and how walled it is."""
    walls = np.frombuffer(board.walls, np.uint8).reshape(board.height, board.width)
    padding = (0, -board.height % side), (0, -board.width % side)
    padded = np.pad(walls[::-1] if board.upwards else walls, padding, constant_values=2)
    rows, columns = padded.shape[0] // side, padded.shape[1] // side
    squares = padded.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(rows, columns, -1)

    def first(kind: int) -> Indices:
        down, across = np.divmod((squares == kind).argmax(axis=2), side)
        y, x = down + side * np.arange(rows)[:, None], across + side * np.arange(columns)
        return np.asarray((board.height - 1 - y if board.upwards else y) * board.width + x)

    # One line of walls through a square should show, though it is a small part of it.
    share = (squares == 1).sum(axis=2) / (squares < 2).sum(axis=2)
    share = (share / max(share.max(), min(1, 2 / side))) ** (0.6 if side > 3 else 1)
    return first(0), first(1), np.rint(share * WALL_LEVELS).astype(np.intp)


class Viewport:
    """A camera's view of a board, in a panel of width × height terminal cells."""

    def __init__(self, board: Board, camera: Camera, width: int, height: int) -> None:
        self.board, self.width, self.height = board, width, height
        self.fit = fitting_zoom(board, width, height)
        self.zoom = camera.zoom or self.fit
        self.side = ceil(1 / self.zoom - EPSILON)  # from afar, side × side cells are one square
        self.scale = self.zoom * self.side  # pixels across a square: some get one more than others
        self.size = int(self.scale + EPSILON)
        squares = np.array([ceil(board.width / self.side), ceil(board.height / self.side)])
        self.across, self.down = self._first_pixel(squares).tolist()  # the whole board

        def corner(middle: float, whole: int, room: int) -> int:
            if whole <= room:
                return -((room - whole) // 2)
            return max(0, min(whole - room, round(middle * self.zoom - room / 2)))

        self.left = corner(camera.x, self.across, width)
        self.top = corner(camera.y, self.down, 2 * height)
        self.top += self.top % 2  # so that a cell of even size is whole terminal rows

    def _first_pixel(self, squares: Indices) -> Indices:
        return np.asarray(np.ceil(squares * self.scale - EPSILON), np.intp)

    def _square(self, pixels: Indices) -> Indices:
        return np.asarray(pixels / self.scale + EPSILON, np.intp)

    @property
    def camera(self) -> Camera:
        x, y = (self.left + self.width / 2) / self.zoom, (self.top + self.height) / self.zoom
        return Camera(None if self.zoom == self.fit else self.zoom, x, y)

    def pixels(self) -> tuple[NDArray[np.bool_], Indices, Indices, Indices]:
        """For each pixel: is it on the board, its free cell, its wall, and its level of wall."""
        xs, ys = np.arange(self.width) + self.left, np.arange(2 * self.height)[:, None] + self.top
        inside = (xs >= 0) & (xs < self.across) & (ys >= 0) & (ys < self.down)
        xs, ys = self._square(xs.clip(0, self.across - 1)), self._square(ys.clip(0, self.down - 1))
        if self.side > 1:
            free, wall, level = (each[ys, xs] for each in _blocks(self.board, self.side))
            return inside, free, wall, level
        cells = self._flipped(ys) * self.board.width + xs
        walls = np.frombuffer(self.board.walls, np.uint8)[cells]
        return inside, cells, cells, walls.astype(np.intp) * WALL_LEVELS

    def _flipped(self, y: Indices) -> Indices:
        return self.board.height - 1 - y if self.board.upwards else y

    def corners(self, cells: Indices, beyond: int = 0) -> tuple[Indices, Indices]:
        """The top left pixel of each cell, or of the square `beyond` it both ways."""
        ys, xs = np.divmod(cells, self.board.width)
        xs, ys = xs // self.side + beyond, self._flipped(ys) // self.side + beyond
        return self._first_pixel(xs) - self.left, self._first_pixel(ys) - self.top

    def cell_at(self, column: int, row: int) -> tuple[int, int] | None:
        x, y = column + self.left, 2 * row + self.top + self.size % 2 * (self.size > 1)
        if not (0 <= x < self.across and 0 <= y < self.down):
            return None
        across, down = self._square(np.array([x, y])) * self.side
        return int(across), int(self._flipped(down))

    def zoomed(self, closer: bool, around: tuple[float, float] | None = None) -> Camera:
        """Twice or half the size. What is `around` this column and row stays in its place."""
        levels = [self.fit, *(z for z in (2.0**n for n in range(-12, 4)) if z > self.fit * 1.2)]
        further = [zoom for zoom in levels if zoom < self.zoom]
        nearer = [zoom for zoom in levels if zoom > self.zoom]
        zoom = (nearer or levels[-1:])[0] if closer else (further or levels[:1])[-1]
        column, row = around or (self.width / 2, self.height / 2)
        shift = 1 / self.zoom - 1 / zoom
        x = self.camera.x + (column - self.width / 2) * shift
        y = self.camera.y + (2 * row - self.height) * shift
        return Camera(None if zoom == self.fit else zoom, x, y)

    def panned(self, columns: float, rows: float) -> Camera:
        camera = self.camera
        return replace(camera, x=camera.x + columns / self.zoom, y=camera.y + 2 * rows / self.zoom)

    def place_of(self, cell: int) -> tuple[float, float]:
        """The column and row of a cell's middle, which may be out of sight."""
        x, y = self.corners(np.array(cell))
        return float(x + self.size / 2), float(y + self.size / 2) / 2

    def showing(self, cell: int) -> Camera:
        """Unmoved if the cell is in sight, and otherwise centred on it."""
        column, row = self.place_of(cell)
        if 0 <= column < self.width and 0 <= row < self.height:
            return self.camera
        return self.panned(column - self.width / 2, row - self.height / 2)
