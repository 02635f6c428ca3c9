"""A tiny X11 game that starts at once and logs all that happens to it.

X crashes, Enter restarts, R restarts a running game, C shows or hides a coin, and holding A lights
a lamp. The top left corner is red. A line of its log is: milliseconds, what, detail.
"""

import argparse
import os
import time

from Xlib import XK, X
from Xlib.display import Display

WIDTH, HEIGHT = 200, 100

parser = argparse.ArgumentParser()
parser.add_argument("log", type=argparse.FileType("w", bufsize=1))
parser.add_argument("title")
parser.add_argument("--life", type=float, default=1e9, help="seconds until it crashes by itself")
parser.add_argument("--moves", type=int, default=10**9, help="presses of A or C until it crashes")
parser.add_argument("--deaf", type=int, default=0, help="how many Enters it ignores")
parser.add_argument("--state", default="over", choices=["over", "play", "title", "blank"])
parser.add_argument("--lamp", default="a", help="the key that lights it")
parser.add_argument("--still", action="store_true")
parser.add_argument("--hertz", type=float, default=60)
options = parser.parse_args()

display = Display()
depth = display.screen().root_depth
window = display.screen().root.create_window(
    0, 0, WIDTH, HEIGHT, 0, depth, event_mask=X.KeyPressMask | X.KeyReleaseMask
)
window.set_wm_name(options.title)
canvas, pen = window.create_pixmap(WIDTH, HEIGHT, depth), window.create_gc(graphics_exposures=0)
window.map()
NAMES = {code: name[3:] for name, code in vars(XK).items() if name.startswith("XK_")}


def note(what, detail="-", at=None):
    print(at or int(time.monotonic() * 1000), what, detail, file=options.log)


def fill(colour, *box):
    pen.change(foreground=colour)
    canvas.fill_rectangle(pen, *box)


state, began, coin, lamp, frame = options.state, time.monotonic(), False, False, 0
moves = 0
note("opened", f"{window.id}:{os.getpid()}")
while True:
    keys = []
    while display.pending_events():
        event = display.next_event()
        if event.type in (X.KeyPress, X.KeyRelease):
            key = NAMES[display.keycode_to_keysym(event.detail, 0)]
            note("down" if event.type == X.KeyPress else "up", key, event.time)
            keys += [key] * (event.type == X.KeyPress)
    if "Return" in keys and options.deaf:
        options.deaf -= 1
    elif {"over": "Return", "play": "r", "title": "space"}.get(state) in keys:
        state, began, moves = "play", time.monotonic(), 0
        note("started")
    moves += keys.count("a") + keys.count("c")
    spent = moves >= options.moves or time.monotonic() - began > options.life
    if state == "play" and ("x" in keys or spent):
        state = "over"
        note("crashed")
    coin ^= "c" in keys
    code = display.keysym_to_keycode(XK.string_to_keysym(options.lamp))
    was_lit, lamp = lamp, bool(display.query_keymap()[code // 8] >> code % 8 & 1)
    if lamp and not was_lit:
        note("polled")

    frame += state == "play" and not options.still
    fill({"over": 0x00C000, "blank": 0}.get(state, 0x0000C0), 0, 0, WIDTH, HEIGHT)
    if state != "blank":
        fill(0xFF0000, 0, 0, 20, 10)
    if state == "play":
        fill(0xFFFFFF, frame % 190, 90, 10, 10)
        if coin:
            fill(0xFFFF00, 160, 10, 20, 20)
        if lamp:
            fill(0xFFFFFF, 80, 30, 40, 40)
    window.copy_area(pen, canvas, 0, 0, WIDTH, HEIGHT, 0, 0)
    display.sync()
    time.sleep(1 / options.hertz)
