from ssg.gate import clear
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings
from ssg.system.repeats import Memory, repeatable
from ssg.testing import agent, edit, read, run, transcript, user


def test_a_result_is_kept_from_one_time_to_the_next_while_its_arguments_are_equal():
    memory, done = Memory(), []

    @repeatable(lambda items: items[0])
    def total(items):
        done.append(items)
        return sum(items)

    def totals(*lists):
        with memory.in_use():
            return [total(items) for items in lists]

    assert [totals([1, 2], [2, 2]), totals([1, 2], [2, 3]), totals([2, 3]), totals([1, 2])] == [
        [3, 4],
        [3, 5],
        [5],
        [3],
    ]
    assert done == [[1, 2], [2, 2], [2, 3], [1, 2]]
    assert total([1, 2]) == 3 and len(done) == 5


def test_a_page_made_with_a_memory_is_the_page_made_without():
    steps = [
        user("Fix it"),
        agent(read("a.py", "a = 1\n", first_line=1, total_lines=1), edit("a.py", "a = 1", "a = 2")),
        agent(run("pytest", "1 failed in 0.1s", failed=True)),
        agent(edit("a.py", "a = 2", "a = 3"), run("pytest", "1 passed in 0.1s")),
        agent("Fixed."),
        user("Undo it"),
        agent(edit("a.py", "a = 3", "a = 1")),
    ]
    memory, renderer = Memory(), Renderer(load_theme(), Settings())
    for count in (*range(1, len(steps) + 1), 3):
        log = transcript(*steps[:count])
        with memory.in_use():
            page = renderer.single_file(clear(log, Settings(), live=True))
        assert page == renderer.single_file(clear(log, Settings(), live=True))
