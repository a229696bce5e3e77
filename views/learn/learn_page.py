"""The Learn page: a lesson's card, over the real page that it drives."""

from functools import partial

import panel as pn
import param
from latex2mathml.converter import convert

from regimescope.views import controls, links, markup, panes
from regimescope.views.flame.state import CompareState, FlameState, RegimesState
from regimescope.views.learn.lessons import LESSONS, Answer, Lesson
from regimescope.views.mixing.state import MixingState
from regimescope.views.visit import Visit

STATES: dict[str, tuple[type[param.Parameterized], ...]] = {
    "regimes": (FlameState, RegimesState),
    "compare": (FlameState, CompareState),
    "mixing": (MixingState,),
}
MOST_CHOICES = max(len(lesson.choices) for lesson in LESSONS)


class LearnState(param.Parameterized):
    lesson = param.Selector(
        objects={f"{n}. {one.title}": n for n, one in enumerate(LESSONS, 1)}, label="Lesson"
    )
    prediction = param.Integer(
        0, bounds=(0, MOST_CHOICES), doc="The choice made, from 1; 0 for none."
    )


class LearnPage:
    def __init__(self, visit: Visit) -> None:
        self.visit, self.state = visit, visit.state(LearnState)
        self.states = [self.state]
        self._text, self._equation = panes.html(), panes.html(width=250, align="center")
        self._question, self._answer = (
            panes.html(width=None, sizing_mode=None, align="center"),
            panes.html(min_height=58),
        )
        self._choices = [
            pn.widgets.Button(on_click=partial(self._predict, n), margin=(2, 4))
            for n in range(1, MOST_CHOICES + 1)
        ]
        self._next = pn.widgets.Button(label="Next lesson", on_click=self._go_on, align="center")
        self.sidebar = panes.column(controls.select(self.state.param.lesson), pn.Spacer(height=16))
        self.main = panes.column(
            panes.row(self._text, self._equation),
            pn.FlexBox(
                self._question, *self._choices, align_items="center", sizing_mode="stretch_width"
            ),
            panes.row(self._answer, self._next),
            css_classes=["lesson"],
            margin=(0, 10, 8, 10),
        )
        self.state.param.watch(self._begin, "lesson")
        # A link that was copied during a lesson already holds the controls as they were left.
        self._restored = visit.arguments.get("page") == "learn" and bool(
            visit.arguments.keys() - {"page", "lesson", "prediction", "theme"}
        )
        self._active = False

    @property
    def lesson(self) -> Lesson:
        return LESSONS[self.state.lesson - 1]

    @property
    def driven(self) -> str:
        return self.lesson.page

    def activate(self, active: bool) -> None:
        was, self._active = self._active, active
        if active and not was:
            if not self._restored:
                self._set_controls()
            self._restored = False
            self._show()

    def _begin(self, _: object) -> None:
        self.state.prediction = 0
        self._set_controls()
        self._show()
        self.visit.param.trigger("page")

    def _go_on(self, _: object) -> None:
        self.state.lesson = self.state.lesson % len(LESSONS) + 1

    def _predict(self, choice: int, _: object) -> None:
        self.state.prediction = choice
        self._set_controls()
        self._show()

    def _set_controls(self) -> None:
        wanted = {**self.lesson.before, **(self.lesson.after if self.state.prediction else {})}
        for kind in STATES[self.lesson.page]:
            state = self.visit.state(kind)
            state.param.update(
                {name: wanted.get(name, value) for name, value in links.defaults(state).items()}
            )

    def _show(self) -> None:
        lesson, prediction = self.lesson, self.state.prediction
        self._text.object = markup.headline(
            lesson.title, f"Lesson {self.state.lesson} of {len(LESSONS)}"
        ) + markup.paragraph(lesson.text)
        self._equation.object = convert(lesson.equation, display="block")
        self._question.object = markup.heading(lesson.question)
        for n, button in enumerate(self._choices, 1):
            label = lesson.choices[n - 1] if n <= len(lesson.choices) else ""
            button.param.update(
                label=label, visible=bool(label), color="primary" if n == prediction else "default"
            )
        self._next.label = "Next lesson" if lesson is not LESSONS[-1] else "First lesson"

        def reveal(answer: Answer) -> None:
            right, why = answer
            verdict = (
                "Right."
                if prediction == right + 1
                else f"Not so: the answer is “{lesson.choices[right]}”."
            )
            self._answer.object = markup.paragraph(f"{verdict} {why}")

        self.visit.jobs.drop("lesson")
        self._answer.object = markup.note(
            "Computing…" if prediction else "Make a prediction, and the controls will try it out."
        )
        if prediction:
            self.visit.jobs.start("lesson", lesson.answer, reveal)
