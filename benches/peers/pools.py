"""The problems of pools.pow in Icepool, each written the fastest way that we know.

`pools.py NAME` prints one problem's exact odds as JSON, and `pools.py` lists the names.
"""

import sys
from collections.abc import Callable
from functools import cache
from math import comb
from typing import Any

import icepool
from icepool import Deck, Die, MultisetEvaluator, Order, Pool, UnsupportedOrder, Vector, d

type Odds = Die[Any]

PROBLEMS: dict[str, Callable[[], Odds]] = {}


def problem(solve: Callable[[], Odds]) -> Callable[[], Odds]:
    """Lists a problem under its name."""
    PROBLEMS[solve.__name__] = solve
    return solve


class FaceByFace(MultisetEvaluator):  # type: ignore[misc]
    """Folds `step(state, face, *counts)` over the faces, in one order if it is given."""

    def __init__(
        self, start: object, step: Callable[..., object], order: Order = Order.Any
    ) -> None:
        self.start, self.step, self.wanted = start, step, order

    def initial_state(self, order: Order, *_: object) -> object:
        if self.wanted not in (Order.Any, order):
            raise UnsupportedOrder
        return self.start

    def next_state(self, state: object, _: Order, face: object, *counts: int) -> object:
        return self.step(state, face, *counts)


def score() -> Odds:
    return d(6).highest(4, 3)


def mixed(*sizes: int) -> Pool[int]:
    return Pool([d(size) for size in sizes])


def tally(*marks: int) -> Vector[int]:
    return Vector(int(mark) for mark in marks)


@problem
def best_of_six() -> Odds:
    return (3 @ d(6)).highest(6)


@problem
def better_half() -> Odds:
    return (3 @ d(6)).highest(12, 6)


@problem
def best_character() -> Odds:
    return (18 @ d(6)).highest(12)


@problem
def outclassed() -> Odds:
    player = score().pool(6)[1, ..., 1].expand()
    table = player
    for _ in range(4):
        table = icepool.map(lambda a, b: (max(a[0], b[0]), min(a[1], b[1])), table, player)
    return table.map(lambda worst, best: best < worst, star=True)


@problem
def dominates() -> Odds:
    lead = FaceByFace(0, lambda s, _, a, b: max(s + a - b, -1) if s >= 0 else s, Order.Descending)
    return lead(score().pool(6), score().pool(6)) >= 0


@problem
def snake_draft() -> Odds:
    return score().pool(24)[[int(turn % 8 in (0, 7)) for turn in range(24)]].sum()


@problem
def party_gap() -> Odds:
    return ((score() - 10) // 2).highest(6, 2).pool(4)[-1, ..., 1].sum()


@problem
def pushed_roll() -> Odds:
    bane = d(6).reroll([2, 3, 4, 5], depth=1)
    base = bane.map(lambda f: tally(f == 6, f == 1, 0))
    tool = bane.map(lambda f: tally(f == 6, 0, f == 1))
    trained = d(6).reroll([1, 2, 3, 4, 5], depth=1).map(lambda f: tally(f == 6, 0, 0))
    roll = 5 @ base + 5 @ trained + 3 @ tool
    return roll.map(lambda sixes, harm, wear: sixes >= 2 and not harm and wear < 2, star=True)


@problem
def lucky_night() -> Odds:
    night = 17 @ d(20).map(lambda f: tally(f > 14, f <= 9))
    return night.map(lambda high, low: high > 9 and low < 5, star=True)


@problem
def wanted_numbers() -> Odds:
    return (mixed(20, 12, 12, 10, 8, 8, 6, 4) & [2, 4, 5, 7]).size()


@problem
def hunger() -> Odds:
    def result(hits: int, tens: int, messy: int, bestial: int) -> int:
        if hits + tens // 2 * 2 < 5:
            return 0 if bestial else 1
        return 2 if tens < 2 else 4 if messy else 3

    calm = d(10).map(lambda f: tally(f >= 6, f == 10, 0, 0))
    hungry = d(10).map(lambda f: tally(f >= 6, f == 10, f == 10, f == 1))
    return (8 @ calm + 4 @ hungry).map(result, star=True)


@problem
def narrative_dice() -> Odds:
    def die(*sides: tuple[int, int]) -> Odds:
        return Die([tally(*side) for side in sides])

    common = [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)]
    ability = die(*common, (0, 1))
    proficiency = die(*common, (2, 0), (1, 1), (1, 1), (0, 2), (1, 0))
    difficulty = die((0, 0), (1, 0), (2, 0), (0, 1), (0, 1), (0, 1), (0, 2), (1, 1))
    roll = 2 @ proficiency + ability - 3 @ difficulty - 2 @ die((0, 0), (1, 0), (0, 1))
    return roll.map(lambda success, advantage: success > 0 and advantage >= 0, star=True)


@problem
def volley() -> Odds:
    wound = d(6).reroll([1], depth=1).map(lambda f: f == 6 or (f >= 3 and d(6) >= 4))
    return 30 @ (wound & (d(6) < 5))


@problem
def triangle() -> Odds:
    def step(last: int, total: int, count: int) -> int:
        return count if last >= 0 and (count >= last if total <= 7 else count <= last) else -1

    return FaceByFace(0, step, Order.Ascending)((2 @ d(6)).pool(60)) >= 0


@problem
def cortex_total() -> Odds:
    return Pool([d(size).map({1: 0}) for size in (6, 8, 10, 12) * 2]).highest(2).sum()


@problem
def widest_set() -> Odds:
    return d(10).pool(10).largest_count()


@problem
def tallest_set() -> Odds:
    return FaceByFace(0, lambda s, f, n: max(s, f) if n >= 2 else s)(d(10).pool(10))


@problem
def set_or_straight() -> Odds:
    def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        run = state[1] + 1 if count else 0
        straight = run * face - run * (run - 1) // 2 if run >= 3 else 0
        return max(state[0], face * count, straight), run

    return FaceByFace((0, 0), step, Order.Ascending)(d(10).pool(10)).marginals[0]


@problem
def second_chance() -> Odds:
    def again(counts: tuple[int, ...]) -> Odds:
        kept = [face for face, count in enumerate(counts, 1) if count > 1 for _ in range(count)]
        return (d(6).pool(9 - len(kept)) + kept).largest_count()

    return d(6).pool(9).all_counts().map(again, star=False)


@problem
def five_alike() -> Odds:
    def throw(kept: int) -> Odds:
        return (d(6).pool(5 - kept) + [1] * kept).largest_count()

    return Die([0]).map(throw, repeat=3) == 5


@problem
def leaping_orb() -> Odds:
    # Eleven dice of eight sides always hold a pair.
    plain = 11 @ d(8)
    hit = (d(13) == 13).if_else(plain + plain, plain)
    damage = Die([0])
    for _ in range(10):
        damage = (d(20) >= 8).if_else(hit + damage, 0)
    return damage


@problem
def danger_dice() -> Odds:
    def step(best: int, face: int, action: int, danger: int) -> int:
        standing = action - danger
        return best if standing <= 0 else max(best, 5 + standing if face == 6 else face)

    return FaceByFace(0, step)(d(6).pool(11), d(6).pool(11))


@problem
def hurt_dice() -> Odds:
    def step(best: int, face: int, action: int, hurt: int) -> int:
        return max(best, 10 * face + (action > 1)) if action and not hurt else best

    return FaceByFace(0, step)(d(6).pool(8), d(6).pool(4))


@problem
def paired_off() -> Odds:
    def step(state: tuple[int, int], _: int, a: int, b: int) -> tuple[int, int]:
        lead, ahead = state
        return lead + (min(ahead, b) if ahead > 0 else -min(-ahead, a)), ahead + a - b

    return FaceByFace((0, 0), step, Order.Descending)(d(6).pool(12), d(6).pool(11)).marginals[0]


@problem
def attrition() -> Odds:
    def step(state: tuple[int, int, int], _: int, a: int, b: int) -> tuple[int, int, int]:
        won, lost, ahead = state
        return won + min(max(ahead, 0), b), lost + min(max(-ahead, 0), a), ahead + a - b

    pairs = FaceByFace((0, 0, 0), step, Order.Descending)

    @cache
    def clash(ours: int, theirs: int) -> Odds:
        if not ours or not theirs:
            return Die([(ours, theirs)])
        result = pairs(d(6).pool(ours), d(6).pool(theirs))
        return result.map(lambda won, lost, _: (ours - lost, theirs - won), star=True)

    return Die([(5, 4)]).map(clash, star=True, repeat=12).marginals[1] == 0


@problem
def green_and_red() -> Odds:
    def step(state: tuple[int, int], _: int, green: int, red: int) -> tuple[int, int]:
        lead, room = state
        taken = max(-room, min(room, green - red))
        return lead + taken, room - abs(taken)

    green, red = mixed(12, 10, 8, 8, 6, 4), mixed(12, 10, 10, 6, 6, 4)
    return FaceByFace((0, 2), step, Order.Descending)(green, red).marginals[0]


@problem
def stress_dice() -> Odds:
    def step(state: tuple[int, int], _: int, action: int, stress: int) -> tuple[int, int]:
        spare = state[1] + stress - action
        return state[0] + max(-spare, 0), max(spare, 0)

    return FaceByFace((0, 0), step, Order.Descending)(d(6).pool(8), d(6).pool(6)).marginals[0]


@problem
def high_bar() -> Odds:
    def step(state: tuple[int, bool, bool], _: int, a: int, b: int) -> tuple[int, bool, bool]:
        lead, a_shown, b_shown = state
        return lead + a * (not b_shown) - b * (not a_shown), a_shown or a > 0, b_shown or b > 0

    fold = FaceByFace((0, False, False), step, Order.Descending)
    return fold(d(10).pool(10), d(10).pool(8)).marginals[0]


@problem
def face_to_face() -> Odds:
    def under(skill: int) -> Odds:
        return d(20).map(lambda f: 20 if f == skill else f if f < skill else 0)

    def step(state: tuple[int, bool, bool], face: int, a: int, b: int) -> tuple[int, bool, bool]:
        lead, a_shown, b_shown = state[0], state[1] or a > 0, state[2] or b > 0
        return lead + (face > 0) * (a * (not b_shown) - b * (not a_shown)), a_shown, b_shown

    fold = FaceByFace((0, False, False), step, Order.Descending)
    return fold(under(14).pool(5), under(12).pool(3)).marginals[0]


def ranks() -> Deck[int]:
    return Deck(range(2, 15), times=4)


@problem
def any_pair() -> Odds:
    return ranks().deal(5).largest_count() > 1


@problem
def flush() -> Odds:
    return Deck(range(4), times=13).deal(7).largest_count() >= 5


@problem
def straight() -> Odds:
    return ranks().deal(7).largest_straight() >= 5


@problem
def partners() -> Odds:
    return Deck({0: 36, 1: 4, 2: 4, 3: 4, 4: 4}).deal(26).sum()


@problem
def recipe() -> Odds:
    stock = {"A": 3, "B": 8, "C": 2, "D": 3, "E": 3, "weed": 113, "wild": 7}
    needs = {"A": 1, "B": 2, "C": 1, "D": 2, "E": 3}

    def step(spare: int, herb: str, count: int) -> int:
        missing = max(needs.get(herb, 0) - count, 0)
        return spare + count if herb == "wild" else spare - missing * (20 if herb < "C" else 1)

    return FaceByFace(1, step)(Deck(stock).deal(35)) >= 0


@problem
def two_hands() -> Odds:
    def step(state: tuple[int, int], _: int, hands: tuple[int, int]) -> tuple[int, int]:
        return max(state[0], hands[0]), max(state[1], hands[1])

    return FaceByFace((0, 0), step)(ranks().deal((5, 5))).map(lambda a, b: a > b, star=True)


@problem
def dealer() -> Odds:
    stock = [4] * 9 + [16]

    @cache
    def finish(hand: tuple[int, ...]) -> Odds:
        if sum(hand) >= 17:
            return Die([sum(hand)])
        card = Die({n: copies - hand.count(n) for n, copies in enumerate(stock, 1)})
        return card.map(lambda n: finish(tuple(sorted((*hand, n)))))

    return finish(())


@problem
def poker() -> Odds:
    def step(state: tuple[tuple[int, ...], int, int], _: int, n: int) -> object:
        sets, run, best = state
        run = run + 1 if n else 0
        return tuple(sorted((*sets, n))) if n else sets, run, max(best, run)

    def kind(sets: tuple[int, ...], _: int, run: int) -> object:
        if len(sets) == 5:
            return Die({8: 1, 4: 255} if run == 5 else {5: 1, 0: 255})
        return {(1, 4): 7, (2, 3): 6, (1, 1, 3): 3}.get(sets, 5 - len(sets))

    return FaceByFace(((), 0, 0), step)(ranks().deal(5)).map(kind, star=True)


@problem
def modifier_deck() -> Odds:
    return Deck({0: 1, 1: 1, 2: 5, 3: 6, 4: 5, 5: 1, 7: 1}).deal(8).sum()


@problem
def mulligan() -> Odds:
    def count(state: tuple[int, int], land: int, hands: tuple[int, int]) -> tuple[int, int]:
        return hands if land else state

    deal = FaceByFace((0, 0), count)(Deck({0: 36, 1: 24}).deal((7, 4)))

    def or_else(other: Odds) -> Odds:
        return deal.map(lambda hand, more: hand + more if 2 <= hand <= 5 else other, star=True)

    return or_else(or_else(deal.map(sum, star=False)))


@problem
def first_ace() -> Odds:
    return Die({place: comb(52 - place, 3) for place in range(1, 50)})


@problem
def no_repeats() -> Odds:
    @cache
    def finish(row: frozenset[int]) -> Odds:
        if sum(row) >= 25:
            return Die([sum(row)])
        card = Die({n: n - (n in row) for n in range(1, 13)})
        return card.map(lambda n: 0 if n in row else finish(row | {n}))

    return finish(frozenset())


@problem
def cauldron() -> Odds:
    worths = (1, 2, 3, 1, 2, 4)

    @cache
    def finish(bag: tuple[int, ...]) -> Odds:
        left = [worth * chips for worth, chips in zip(worths, bag, strict=True)]
        if sum(left[:3]) <= 6:
            return Die([26 - sum(left)])
        kind = Die({at: chips for at, chips in enumerate(bag) if chips})
        return kind.map(lambda at: finish((*bag[:at], bag[at] - 1, *bag[at + 1 :])))

    return finish((4, 2, 1, 3, 2, 2))


@problem
def second_wind() -> Odds:
    # The worst three of ten are never among the best five.
    return d(10).highest(13, 5)


@problem
def empowered() -> Odds:
    low, high = d(3), d(3) + 3

    def again(lows: int) -> Odds:
        kept = low.highest(lows, lows - 4) if lows > 4 else 0
        return (8 - lows) @ high + min(lows, 4) @ d(6) + kept

    return (8 @ (d(6) <= 3)).map(again)


@problem
def burst() -> Odds:
    def shot(sides: int) -> Odds:
        return (d(sides).explode(depth=2) // 4).clip(None, 3)

    return Pool([shot(8), shot(8), shot(8), shot(6)]).highest(3).sum()


@problem
def ten_again() -> Odds:
    die = Die([0])
    for _ in range(20):
        die = Die([0, 1, die + 1], times=[7, 2, 1])
    total = Die([0])
    for _ in range(12):
        total = (total + die).clip(None, 20)
    return total


@problem
def longest_run() -> Odds:
    return d(12).pool(12).largest_straight()


@problem
def farkle() -> Odds:
    def step(state: tuple[int, bool], face: int, n: int) -> tuple[int, bool]:
        triple, single = 1000 if face == 1 else 100 * face, {1: 100, 5: 50}.get(face, 0)
        return state[0] + (triple * (n - 2) if n >= 3 else single * n), state[1] and n == 1

    throw = FaceByFace((0, True), step)(d(6).pool(6))
    return throw.map(lambda points, is_run: 1500 if is_run else points, star=True)


@problem
def conquest() -> Odds:
    @cache
    def kills(a: int, b: int) -> Odds:
        pairs = min(a, b)
        return d(6).pool(a).highest(pairs).sort_pair(">", d(6).pool(b).highest(pairs)).size()

    def battle(ours: int, theirs: int) -> object:
        if ours == 1 or theirs == 0:
            return ours, theirs
        a, b = min(3, ours - 1), min(2, theirs)
        return kills(a, b).map(lambda won: (ours - min(a, b) + won, theirs - won))

    return Die([(20, 20)]).map(battle, star=True, repeat=38).marginals[1] == 0


@problem
def shut_the_box() -> Odds:
    dice = d(6).pool(2).expand()

    @cache
    def finish(tiles: frozenset[int], throws: int) -> Odds:
        def close(a: int, b: int) -> object:
            if a + b in tiles:
                return finish(tiles - {a + b}, throws - 1)
            return finish(tiles - {a, b}, throws - 1) if a != b and {a, b} <= tiles else sum(tiles)

        return dice.map(close, star=True) if throws else Die([sum(tiles)])

    return finish(frozenset(range(1, 10)), 6)


@problem
def spare_score() -> Odds:
    return score().highest(7, 6)


@problem
def opposed_pools() -> Odds:
    def net(needs: int) -> Odds:
        return d(10).map(lambda f: (f >= needs) + (f == 10) - (f == 1))

    return 10 @ net(6) - 7 @ net(7)


@problem
def wider_set() -> Odds:
    return d(10).pool(10).largest_count() - d(10).pool(7).largest_count()


@problem
def shoot_out() -> Odds:
    hit = d(6) >= 5
    shot = 10 @ d(6).map(lambda f: tally(f >= 5, f == 1))
    net = shot.map(lambda hits, ones: hits if ones <= 5 else 0, star=True) - 7 @ hit
    damage = net.map(lambda n: (6 + n - 9 @ hit).clip(0, None) if n > 0 else 0)
    return (30 - 3 @ damage).clip(0, None)


@problem
def mauling() -> Odds:
    @cache
    def blow(needs: int) -> Odds:
        roll = 12 @ d(10).map(lambda f: tally((f >= needs) - (f == 1), f == 10))
        return roll.map(lambda net, tens: (max(0, net), 6 if tens >= 2 else needs), star=True)

    def maul(health: int, needs: int) -> Odds:
        return blow(needs).map(lambda harm, then: (max(0, health - harm), then), star=True)

    return Die([(30, 7)]).map(maul, star=True, repeat=4).marginals[0]


@problem
def helping_hands() -> Odds:
    def step(state: tuple[int, bool], face: int, own: int, lent: int) -> tuple[int, bool]:
        is_helped = not own if face == 10 else state[1]
        return max(state[0], own + lent * is_helped), is_helped

    lucky = d(10).reroll([1], depth=1)
    fold = FaceByFace((0, False), step, Order.Descending)
    return fold(lucky.pool(12), d(10).pool(2)).marginals[0]


@problem
def kept_hand() -> Odds:
    def step(state: tuple[int, int], rank: int, count: int) -> tuple[int, int]:
        return max(state[0], count), state[1] + count * (rank >= 13)

    return 30 - FaceByFace((0, 0), step)(ranks().deal(9)).map(sum, star=False)


def main(name: str) -> None:
    """Prints each outcome's count of ways, with no imports beyond Icepool's own."""
    odds = PROBLEMS[name]()
    ways = ", ".join(f'"{int(value)}": "{count}"' for value, count in odds.items() if count)
    print(f'{{"total": "{odds.denominator()}", "ways": {{{ways}}}}}')


if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1])
    else:
        print(*PROBLEMS)
