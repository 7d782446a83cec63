"""Asks a questionnaire, one item at a time."""

from analysis.session.events import ItemAnswered, QuestionnaireDone, TextAnswered
from experiment.design.questionnaire import Answer, Item, Questionnaire
from experiment.storage.journal import Journal
from experiment.task.answering import Answering, Question, WentBack


def ask_questionnaire(name: str, form: Questionnaire, answering: Answering, journal: Journal) -> None:
    """Begin with the first item that the log has no answer to. Where an item is answered twice, the last counts.

    Nobody can go back to free text. An open question is asked first so that later ones cannot colour its answer.
    """
    session = journal.session
    answers = {event.item: event.answer for event in session.all(ItemAnswered) if event.questionnaire == name}
    done = {*answers, *(event.item for event in session.all(TextAnswered) if event.questionnaire == name)}
    index = next((index for index, item in enumerate(form.items) if item.id not in done), len(form.items))
    while index < len(form.items):
        item = form.items[index]
        back_hint = answering.prompts.back if index and not form.items[index - 1].free_text else None
        question = Question(name, form.title, wording_of(form, item), back_hint)
        try:
            if item.free_text:
                journal.record(
                    TextAnswered(questionnaire=name, item=item.id, text=answering.free_text(question))
                )
            else:
                answers[item.id] = _answer(answering, question, form, item, answers.get(item.id))
                journal.record(ItemAnswered(questionnaire=name, item=item.id, answer=answers[item.id]))
        except WentBack:
            index -= 1
        else:
            index += 1
    journal.record(
        QuestionnaireDone(questionnaire=name, source="screen", answers=answers, score=form.score(answers))
    )


def wording_of(form: Questionnaire, item: Item) -> str:
    """The lead introduces a scale's items, so free text goes without it."""
    return item.text if item.free_text else f"{form.lead}\n\n{item.text}".strip()


def _answer(
    answering: Answering, question: Question, form: Questionnaire, item: Item, earlier: Answer
) -> Answer:
    if not (options := form.options_of(item)):
        return answering.number(
            question, *form.range_of(item), earlier=None if earlier is None else float(earlier)
        )
    values = list(options)
    lit = None if earlier is None else values.index(earlier)
    index = answering.pick(question, list(options.values()), may_skip=True, earlier=lit)
    return None if index is None else values[index]
