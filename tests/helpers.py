"""Small datasets and projects, and running commands as a user does."""

import inspect
import itertools
import os
import random
import re
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from ruamel.yaml import YAML

from vqarc.config.params import WordParams
from vqarc.config.readers import reader_params
from vqarc.context.examples import load_examples
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.readers.reader import Setup
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.answers import answer_key
from vqarc.training.model_folder import new_reader

ROOT = Path(__file__).parents[1]
PHOTOS = ROOT / "data/sample/images"
COLORS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255), "black": (0, 0, 0)}
THINGS = {"cup": "drinking", "hat": "shade", "pen": "writing", "key": "locking"}
WORDS = [*COLORS, *THINGS, *THINGS.values(), "what", "color", "is", "the", "used", "for", ".", "?"]

# A caption source that reads what `write_folder` painted, and logs each picture it really looks at.
PLUGIN = f"""
from pathlib import Path
from vqarc import Sentence
from vqarc.io import store

class Painted:
    def __init__(self, params):
        self.provenance = {{"version": 1}}

    def describe(self, picture):
        def look():
            with Path("looked.log").open("a") as log:
                print(picture.path.name, file=log)
            color = [k for k, v in {COLORS}.items() if v == picture.pixels.getpixel((0, 0))][0]
            return [color, {list(THINGS)}[picture.pixels.getpixel((1, 0))[0]]]

        color, thing = store.remember_json(["painted", picture.sha256], look)
        return [Sentence(f"The {{thing}} is {{color}}.", "object", 1.0, (2, 2, 30, 20)),
                Sentence("<script>document.title='run'</script> <b>bold</b>")]
"""


def paint(path, color, thing, number):
    image = Image.new("RGB", (40, 30), COLORS[color])
    image.putpixel((1, 0), (list(THINGS).index(thing), number % 256, 0))
    image.save(path)


def write_folder(folder, count=60):
    (folder / "images").mkdir(parents=True)
    chance, lines = random.Random(0), ["image,question,answer,split"]
    for number in range(count):
        color, thing = chance.choice(list(COLORS)), chance.choice(list(THINGS))
        paint(folder / f"images/{number}.png", color, thing, number)
        split = "test" if number % 4 == 0 else "train"
        lines.append(f"{number}.png,What color is it?,{color},{split}")
        lines.append(f"{number}.png,What is it used for?,{THINGS[thing]},{split}")
    (folder / "questions.csv").write_text("\n".join(lines) + "\n")
    facts = [f"{thing},UsedFor,{use}" for thing, use in THINGS.items()]
    (folder / "facts.csv").write_text("\n".join(["subject,relation,object", *facts]) + "\n")
    return folder


def write_glove(path):
    rows = np.random.default_rng(0).normal(size=(len(WORDS), 12)).round(3)
    path.write_text(
        "".join(f"{w} {' '.join(map(str, r))}\n" for w, r in zip(WORDS, rows, strict=True))
    )
    return path


def run(*command, cwd=None, check=True, python=sys.executable, **variables):
    path = os.pathsep.join([str(Path(python).parent), os.environ["PATH"]])
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {"PATH": path} | variables,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def repro(project, *arguments, **options):
    """The names of the stages that really ran."""
    output = run("dvc", "repro", *arguments, cwd=project, **options).stdout
    return set(re.findall(r"Running stage '([^']+)'", output))


def kill_at_random(script, cwd, longest, kills=3, after_each=lambda: None, **variables):
    """SIGKILL a script a while after it prints its first line, again and again; then let it end."""
    chance, command = random.Random(0), [sys.executable, "-c", script]
    for _ in range(kills):
        options = {"cwd": cwd, "env": os.environ | variables, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **options) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(longest / 3, longest))
            process.kill()
        after_each()
    return run(*command, cwd=cwd, **variables)


def run_stages(params, before=lambda: None):
    """Run dvc.yaml's stages in this process and folder, and yield each one's name when it ends."""
    for name in YAML(typ="safe").load(Path("dvc.yaml"))["stages"]:
        main = runpy.run_path(f"stages/{name}.py")["main"]
        offered = {"reader": list(params.readers), "fold": params.folds}
        wanted = [offered[argument] for argument in list(inspect.signature(main).parameters)[1:]]
        before()
        for arguments in itertools.product(*wanted):
            main(params, *arguments)
        yield name


def set_params(project, changes):
    params = YAML().load(project / "params.yaml")
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = params
        for parent in parents:
            section = section[parent]
        if value is ...:
            del section[last]
        else:
            section[last] = value
    YAML().dump(params, project / "params.yaml")


def make_project(folder, **options):
    project = folder / "project"
    run("vqarc", "init", project, "--data", write_folder(folder / "data"), **options)
    (project / "plugins/painted.py").write_text(PLUGIN)
    write_glove(project / "glove.txt")
    changes = {"describe.source": "painted:Painted", "words.file": "glove.txt"}
    changes |= {"readers.open-ended": ..., "readers.everyday": ..., "focus.source": "none"}
    changes |= {"readers.span.epochs": 12, "readers.span.batch_size": 16}
    set_params(project, changes)
    return project


def copy_project(project, folder):
    """A copy with data of its own."""
    copied = shutil.copytree(project, folder / "project", symlinks=True)
    data = shutil.copytree(project / "data/input", folder / "data")
    run("vqarc", "init", copied, "--data", data)
    return copied


def tiny_vectors(folder):
    write_vectors(folder / "vectors", WordParams(file=str(write_glove(folder / "glove.txt"))))
    return WordVectors(folder / "vectors")


def color_cases(count, seed=0):
    """Questions about one of several coloured things, and their answers by id."""
    chance, cases, answers = random.Random(seed), [], {}
    for number in range(count):
        things = chance.sample(list(THINGS), chance.randint(2, 4))
        colors = dict(zip(things, chance.sample(list(COLORS), len(things)), strict=True))
        thing = chance.choice(things)
        asked = Asked(
            f"{seed}-{number}", "", f"What color is the {thing}?", sorted(COLORS), "train"
        )
        cases.append((asked, [Sentence(f"The {t} is {c}.") for t, c in colors.items()]))
        answers[asked.question_id] = colors[thing]
    return cases, answers


def examples_of(cases, vectors):
    return load_examples(tokenize(cases, vectors))


def tiny_reader(vectors, **params):
    return new_reader(Setup(reader_params(params), vectors.table, list(COLORS), answer_key))


def labelled(answers):
    return {name: Label(answer) for name, answer in answers.items()}
