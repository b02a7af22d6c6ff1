"""How the network is built and trained. docs/network.md gives the reasons."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    # Its blocks are frozen up to the first count, reach stride 8 at the second, and end at the
    # third, at stride 16.
    blocks: tuple[int, int, int] = (4, 6, 12)
    pretrained: bool = True
    looks: tuple[int, int] = (160, 192)  # the square's side in the first look, and in the second
    # Squares grow as training goes on, since small ones are cheap: up to each share of the steps,
    # these sides take turns.
    sizes: tuple[tuple[float, tuple[int, ...]], ...] = (
        (0.25, (128,)),
        (0.6, (160,)),
        (1.0, (160, 224)),
    )
    steps: int = 3600  # for up to 10,000 frames
    steps_per_frame: float = 0.36  # for more: each is then drawn about six times
    batch: int = 16
    learning_rate: float = 1.6e-3
    averaging: float = 0.08  # the weights' moving average looks back this share of the steps
    held_out: float = 0.2  # the share of groups kept back for calibration...
    calibrate_at: float = 0.75  # ...until this share of the steps is done
    copy_paste: float = 0.15  # the share of normal frames that get a real lesion, or a decoy
    fluid_overlay: float = 0.25  # the share of frames seen through blood or bile
    spots: float = 0.14  # the share of normal frames that get a red spot, or a harmless speck
    masses: float = 0.1  # the share of normal frames that get a simulated mass
    debris: float = 0.1  # the share of frames with floating flakes
    restyling: float = 0.4  # the share of frames without blood that take another frame's colors
    compression: float = 0.55  # the share of frames that pass through a lossy codec
    mining: float = 3  # a frame that was wholly wrong is drawn this many more times as often
    round_borders: float = 0.3  # the share of frames cut down to a circle
    jitter: float = 0.6  # scales the differences between simulated cameras
    map_loss: float = 0.5  # more gives better outlines, and worse predictions on lesions with none
    color_features: bool = True  # whether the M-LDA features join the network's logits

    def steps_for(self, frames: int) -> int:
        return max(self.steps, round(self.steps_per_frame * frames))

    def size_at(self, step: int) -> int:
        sides = next(sides for share, sides in self.sizes if step < share * self.steps)
        return sides[step % len(sides)]


RECIPE = Recipe()
