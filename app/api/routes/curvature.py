from typing import Any

import numpy as np
from fastapi import Request, Response
from pydantic import Field

from app.api.requests import FunctionRequest, Subject
from app.api.routing import new_router
from app.api.scheduling import answer
from app.api.strict import Point, example
from descent_lab.analysis import local_shape
from descent_lab.errors import InvalidInput
from descent_lab.objective import Array

router = new_router("Analysis")


class CurvatureRequest(FunctionRequest):
    point: Point
    radius: float = Field(1, gt=0, description="Half the length of the outline.")
    plane: tuple[Point, Point] | None = Field(
        None, description="Two directions that span the ellipse; else the first two variables."
    )

    model_config = example({"function": "x^2 + 25y^2", "point": [1, 1]})

    def basis(self, subject: Subject) -> Array:
        if self.plane is None:
            return np.eye(2, subject.objective.dimension)
        directions = subject.points(list(self.plane), "plane")
        if np.linalg.matrix_rank(directions) < 2:
            raise InvalidInput("The two directions of `plane` must not be parallel.", "plane")
        return np.linalg.qr(directions.T).Q.T


def _in_plane(hessian: Array, point: Array, basis: Array, radius: float) -> dict[str, Any]:
    curvatures, directions = local_shape.principal(basis @ hessian @ basis.T)
    axes = local_shape.semi_axes(curvatures, directions @ basis, radius)
    closed = local_shape.shape_name(curvatures) in ("bowl", "dome")
    return {
        "axes": [
            {"curvature": curvature, "ends": [point - axis, point + axis]}
            for curvature, axis in zip(curvatures, axes, strict=True)
        ],
        "ellipse": local_shape.ellipse(point, axes) if closed else None,
    }


def _curvature(body: CurvatureRequest) -> dict[str, Any]:
    subject = body.subject()
    objective, point = subject.objective, subject.point(body.point, "point")
    basis = body.basis(subject)
    hessian = None if objective.kinked_near(point) else local_shape.hessian_at(objective, point)
    reply = subject.reply(
        **dict.fromkeys(["shape", "curvatures", "condition", "axes", "ellipse", "parabola"])
    )
    if hessian is None:
        return reply
    curvatures = local_shape.principal(hessian)[0]
    shape = local_shape.shape_name(curvatures)
    condition = curvatures[-1] / curvatures[0] if shape == "bowl" else None
    reply |= {"shape": shape, "curvatures": curvatures, "condition": condition}
    if objective.dimension > 1:
        return reply | _in_plane(hessian, point, basis, body.radius)
    (value,), ((slope,),) = objective.gradients(point[None])
    outline = local_shape.parabola(point[0], value, slope, curvatures[0], body.radius)
    return reply | {"parabola": outline}


@router.post("/curvature")
async def curvature(body: CurvatureRequest, request: Request) -> Response:
    """The Hessian's eigenvalues at a point, its `condition` number, and an outline to draw."""
    return await answer(request, lambda: _curvature(body))
