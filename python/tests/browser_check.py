"""Tries the viewer in a real browser. CI does not run it, and pytest does not collect it.

    apt install chromium && pip install playwright viser
    PYTHONPATH=python python python/tests/browser_check.py FOLDER

It leaves its screenshots in FOLDER. Look at them: docs/viewer.png is a copy of `collision.png`.
"""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

import crocket

ROBOTS = Path(__file__).parents[2] / "robots"
MARKUP = '<img src=x onerror="document.title=1">**a**/b'
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


@contextmanager
def opened(url, width=960, height=500):
    """A page that may report no error, and may ask for nothing but what is at `url`."""
    problems = []

    def judge(route):
        if route.request.url.startswith((url, "blob:", "data:")):
            route.continue_()
        else:
            problems.append(f"it asked for {route.request.url}")
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=SOFTWARE_WEBGL
        )
        page = browser.new_page(viewport={"width": width, "height": height})
        page.route("**/*", judge)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.goto(url)
        yield page
        browser.close()
    assert not problems, problems


def photograph(page, path):
    """Without viser's notice that WebGL runs in software."""
    page.add_style_tag(content=".mantine-Notification-root {display: none}")
    page.wait_for_timeout(6000)
    page.screenshot(path=path)


def obstacles():
    return [
        crocket.Plane(position=(0, 0, -0.03), name="floor"),
        crocket.Box((0.12, 0.2, 0.06), position=(0.35, -0.25, 0.03), name="table"),
        crocket.Capsule(0.04, 0.3, position=(-0.25, -0.48, 0.3), name="post"),
        crocket.Cylinder(0.04, 0.05, position=(0.35, -0.15, 0.14), name="cup"),
        crocket.Sphere(0.08, position=(-0.55, -0.7, 0.05), name="ball"),
    ]


def check_controls(page, viewer, folder):
    expect(page.get_by_text("Configuration 0: free")).to_be_visible()
    page.get_by_role("slider").focus()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Configuration 1: free")).to_be_visible()
    assert viewer.index == 1
    page.get_by_role("button", name="Next collision").click()
    expect(page.get_by_text(": collides")).to_be_visible()
    viewer.index += 3
    expect(page.get_by_text(f"Configuration {viewer.index}: collides")).to_be_visible()
    photograph(page, folder / "collision.png")
    before = viewer.index
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text(f"Configuration {before}:")).to_be_hidden()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def check_update(page, viewer, folder):
    """A held box in self collision, and a name that must stay text."""
    scene = crocket.Scene([crocket.Sphere(0.1, position=(0.3, 0.3, 0.1), name=MARKUP)])
    held = crocket.Box((0.05, 0.05, 0.1), position=(0, 0, 0.1))
    viewer.update([0, -1.5, 2.7, 0.2, 1.5, 0], scene=scene, attach="tool0", held=held)
    expect(page.get_by_text(MARKUP)).to_be_visible()
    assert page.title() != "1"
    photograph(page, folder / "held.png")


def check_assets(page, viewer, folder):
    """A mirrored mesh, a cloud of balls beside a sphere of their size, and a grid."""
    corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    scene = crocket.Scene(
        [
            crocket.Mesh(corners, faces, scale=(0.3, -0.3, 0.4), position=(-0.3, -0.3, 0)),
            crocket.Points(np.linspace([0.3, 0, 0], [0.3, 0, 0.3], 4), 0.05),
            crocket.Sphere(0.05, position=(0.3, 0, 0.4)),
            crocket.Grid((0.1, 0.1, 0.1), 0.02, position=(0.2, -0.4, 0)),
        ]
    )
    held = crocket.Mesh(corners, faces, scale=0.15, position=(0, 0, 0.02))
    viewer.update([0, -1.5, 0.5, -1, 1.5, 0], scene=scene, held=held)
    expect(page.get_by_text(MARKUP)).to_be_hidden()
    photograph(page, folder / "assets.png")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    robot = crocket.Robot(ROBOTS / "ur5_spheres.urdf", srdf=ROBOTS / "ur5.srdf")
    q = np.linspace([-0.2, -1.4, 1.3, -1.5, -1.5, 0], [1.8, -1.2, 1.4, -1.5, -1.5, 0], 60)
    with crocket.view(robot, q, scene=crocket.Scene(obstacles()), port=0) as viewer:
        viewer.save_html(folder / "motion.html")
        with opened(viewer.url) as page:
            check_controls(page, viewer, folder)
            check_update(page, viewer, folder)
            check_assets(page, viewer, folder)
    with opened((folder / "motion.html").as_uri()) as page:
        page.get_by_role("textbox").first.fill("1.5")  # the time, which also pauses
        page.wait_for_timeout(20_000)  # viser makes only a few of the caption's letters a frame
        photograph(page, folder / "recording.png")
    print("passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
