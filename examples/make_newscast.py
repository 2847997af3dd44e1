"""Makes newscast.mp4. Its people, places and events are invented; its voices are Piper's public-domain ones.

pip install '.[shows]' && python -m examples.make_newscast
"""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.composer import pictures
from benchmarks.composer.show import Show
from benchmarks.composer.voices import Voice, jingle

ANCHOR, REPORTER = Voice("john", pace=0.95), Voice("cori", noise=0.003)
TICKER = [
    "CITY COUNCIL APPROVES NEW LIBRARY FOR EASTFIELD",
    "FERRY TIMETABLE CHANGES ON MONDAY",
    "ZOO WELCOMES TWIN OTTER CUBS",
]
# Headline, the newscaster's words, the name strap in the report, and the reporter's words.
STORIES = [
    (
        "NOBEL PRIZE FOR SEAWEED BATTERY",
        ["Good evening. A chemist from our own university has won the Nobel Prize for a battery made from seaweed.",
         "Professor Marta Kowalczyk heard the news in her laboratory this morning."],
        ["Ingrid Halvorsen", "Rector, Harbour University"],
        ["The battery charges in four minutes, and it can be thrown on the compost when it wears out.",
         "Her students say that the prize rewards twenty years of patient experiments with seaweed.",
         "The first batteries should reach the shops next spring."],
    ),
    (
        "DOCK WORKERS GO ON STRIKE",
        ["Dock workers have gone on strike over pay, closing the port for a second day.",
         "Their union wants wages to rise by six percent, and the employers have offered two."],
        [],
        ["Eleven ships are waiting outside the port, with nobody to unload them.",
         "On the picket line, the workers told me that the strike will go on until the employers come"
         " back to the table.",
         "Talks with the union are due to resume on Friday."],
    ),
    (
        "CHESS TEAM WINS IN AZERBAIJAN",
        ["In sport, our junior chess team has won the world title in Azerbaijan.",
         "The final match in Baku lasted seven hours, and the youngest player on the team won the deciding game.",
         "The chess champions fly home with their trophy on Sunday."],
        [],
        [],
    ),
    (
        "STORM EXPECTED TONIGHT",
        ["And finally, the weather.", "A storm will bring heavy rain and strong winds to the coast tonight.",
         "Tomorrow will be colder, with showers in the morning and sunshine in the afternoon.",
         "Temperatures will reach only nine degrees, and forecasters expect frost by the weekend."],
        [],
        [],
    ),
]  # fmt: skip


def main() -> None:
    random, show = np.random.default_rng(4), Show("HARBOUR NEWS", (11, 60, 120), TICKER)
    studio = cv2.resize(np.array([[(15, 40, 90), (30, 90, 160)], [(10, 25, 60), (20, 60, 120)]], np.uint8), (640, 360))
    desk = pictures.presenter(np.asarray(studio, np.uint8), 0.32, random)
    show.cut_to("begin", pictures.titles(show.name, random, closing=False), "none")
    show.play(jingle(3, random))
    for headline, lead, strap, report in STORIES:
        show.stories.append((show.now if show.stories else 0.0, headline))
        shot = pictures.with_window(desk, pictures.texture(random, 210, 140, 8), left=False)
        show.cut_to("newscaster", shot, "window" if show.scenes[-1].kind == "newscaster" else "cut", [headline])
        for sentence in lead:
            show.play(ANCHOR.say(sentence), 0.5)
        for number, sentence in enumerate(report):
            if strap and number == 1:
                show.cut_to("interview", pictures.presenter(pictures.texture(random), 0.55, random), "cut", strap)
            else:
                show.cut_to(
                    "report",
                    pictures.camera(pictures.drawn_scene(random), random, 0.6),
                    "dissolve" if number else "cut",
                )
            show.play(REPORTER.say(sentence), 0.5)
        show.play(np.zeros(0, np.float32), 0.4)
    show.cut_to("end", pictures.titles(show.name, random, closing=True), "dissolve")
    show.play(jingle(4, random))
    show.write(Path(__file__).with_name("newscast.mp4"), ("-preset", "slow", "-crf", "29", "-movflags", "+faststart"))


if __name__ == "__main__":
    main()
