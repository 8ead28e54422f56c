"""A run as a PyTorch script that takes the same steps."""

from typing import Any

from descent_lab.errors import InvalidInput
from descent_lab.export import torch_formula
from descent_lab.export.rendering import has_template, render
from descent_lab.formula.formula import Formula
from descent_lab.models import powers
from descent_lab.models.model import Model
from descent_lab.objective import Objective
from descent_lab.optimizers.randomness import BATCH_STREAM, GRADIENT_STREAM
from descent_lab.optimizers.settings import Settings
from descent_lab.optimizers.trajectory import Trajectory

# An optimizer that torch lacks has a template in by_hand/ instead.
_CLASSES = {
    "gd": "SGD",
    "sgd": "SGD",
    "momentum": "SGD",
    "nesterov": "SGD",
    "adagrad": "Adagrad",
    "rmsprop": "RMSprop",
    "adadelta": "Adadelta",
    "adam": "Adam",
    "adamw": "AdamW",
    "nadam": "NAdam",
    "radam": "RAdam",
}
_FACTORS = {
    "inverse": "1 / (t + 1)",
    "inverse_sqrt": "1 / math.sqrt(t + 1)",
    "step": "0.5 ** (4 * t // {steps})",
    "cosine": "(1 + math.cos(math.pi * t / {steps})) / 2",
    "warmup_cosine": "(t + 1) / {rise} if t < {rise} "
    "else (1 + math.cos(math.pi * (t - {rise}) / {fall})) / 2",
}


def _no_translation(what: str, field: str) -> InvalidInput:
    return InvalidInput(
        f"There is no PyTorch version of {what}. Copy the run as Python instead.", field
    )


def _formula(formula: Formula, text: str) -> str:
    names = torch_formula.names_for(formula.variables)
    body = torch_formula.statements(formula.graph, names)
    return render("formula", formula=formula, text=text, names=names, body=body)


def _model(model: Model) -> str:
    layers, end = [], 0
    for name, shape in zip(("hidden", "output")[-len(model.layers) :], model.layers, strict=True):
        begin, end = end, end + shape[0] * shape[1]
        layers.append({"name": name, "begin": begin, "end": end, "shape": shape})
    terms = [list(term) for term in powers.terms(len(model.mean), model.config.degree)]
    loss = model.loss and torch_formula.statements(model.loss.graph, ("z", "y"))
    return render("model", model=model, layers=layers, terms=terms, loss=loss)


def _constructor(settings: Settings) -> str | None:
    """The call that makes torch's optimizer, or None if the rule is written by hand."""
    name = settings.optimizer.name
    if name not in _CLASSES:
        if not has_template(f"by_hand/{name}"):
            raise _no_translation(f"`{name}`", "optimizer")
        return None
    options: dict[str, Any] = settings.all_options
    if "beta1" in options:
        options = {"betas": (options.pop("beta1"), options.pop("beta2")), **options}
    if not options["weight_decay"] and not settings.optimizer.weight_decay:
        del options["weight_decay"]
    if name == "nesterov" and options["momentum"]:  # torch refuses it without momentum
        options["nesterov"] = True
    arguments = "".join(f", {option}={value!r}" for option, value in options.items())
    return f"torch.optim.{_CLASSES[name]}([point], lr={settings.learning_rate!r}{arguments})"


def _factor(settings: Settings) -> str | None:
    """The schedule, as an expression in the step t."""
    steps, rise = settings.steps, settings.steps // 10
    if settings.schedule == "constant" or steps == 0:
        return None
    if settings.schedule not in _FACTORS:
        raise _no_translation(f"the `{settings.schedule}` schedule", "schedule")
    return _FACTORS[settings.schedule].format(steps=steps, rise=rise, fall=steps - rise)


def as_pytorch(
    objective: Objective, text: str, settings: Settings, ball: int, run: Trajectory
) -> str:
    """`text` is the formula as it was typed, for a comment."""
    if isinstance(objective, Formula):
        function = _formula(objective, text)
    else:
        assert isinstance(objective, Model)
        function = _model(objective)
    factor = _factor(settings)
    return render(
        "pytorch",
        function=function,
        on_data=bool(objective.examples),
        settings=settings,
        options=settings.all_options,
        constructor=_constructor(settings),
        factor=factor,
        needs_math=bool(settings.noise) or "math." in (factor or ""),
        bounded=settings.bounds is not None,
        batch=settings.batch(objective),
        partial=settings.skips_coordinates(objective),
        streams={"gradient": 2 * ball + GRADIENT_STREAM, "batch": 2 * ball + BATCH_STREAM},
        run=run,
    )
