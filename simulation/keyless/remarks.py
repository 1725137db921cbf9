"""What the keyless participant says while it works."""

import random

_WAYS = {
    "begin": (
        "Okay, so I need to {goal}.",
        "Right, the job is to {goal}.",
        "So first I want to {goal}.",
    ),
    "next_goal": ("That part's done. Now to {goal}.", "Good. Next I have to {goal}."),
    "follow": (
        '"{label}" looks like the way.',
        'I can see "{label}", so I\'ll go there.',
        '"{label}", that sounds right.',
        'I\'ll take "{label}".',
    ),
    "guess": (
        'Nothing here says it outright. Maybe "{label}"?',
        'I\'m not sure, but "{label}" is the closest thing I can see.',
        "I don't see an obvious way, so I'll try \"{label}\".",
    ),
    "onward": ('On to "{label}".', 'Now "{label}".', 'Next is "{label}".', 'I\'ll hit "{label}".'),
    "enter": ("I'll hit Enter.", "Enter should send it."),
    "cookies": ("Cookies first, let me clear that.", "I'll get the cookie notice out of the way."),
    "tick": ('I\'ll tick "{label}".', 'There\'s "{label}". Ticking that.'),
    "fill": ("{label}, okay.", "Putting in my {detail}.", "Now the {detail}.", "My {detail} next."),
    "give": (
        'There\'s "{label}", so that goes in here.',
        '"{label}", good. I\'ll put it in there.',
        'I\'ll type it under "{label}".',
    ),
    "pick": ('I\'ll pick from the "{label}" list.', '"{label}" is a list, so I\'ll choose.'),
    "search": ("I don't see it here, so I'll search for it.", "I'll try the search box instead."),
    "scroll": ("Let me see what's further down.", "I'll scroll down a bit.", "Scrolling on down."),
    "scroll_up": ("Back up the page.", "I'll scroll up again.", "Up we go."),
    "scan_for": (
        "Where do I put my {name}? Maybe it's further down.",
        "I'm looking for somewhere to enter the {name}. Let me scroll.",
        "I don't see a box for the {name} yet. I'll look lower down.",
    ),
    "missing": (
        "I can't find where to enter my {name}. I expected a box for it on this page.",
        "I'm looking for the {name} field and I can't see one anywhere.",
        "Where does the {name} go? I can't find a field for it.",
    ),
    "still_missing": (
        "Still nowhere to enter the {name}. That's annoying.",
        "I can't find a place for my {name} here either.",
        "There's no {name} field on this page either, and I'm nearly at the end.",
    ),
    "peek": (
        'Could the {name} be under "{label}"? I\'ll have a look.',
        'The only thing left is "{label}". Maybe the {name} is in there.',
    ),
    "hidden": (
        'Oh, the {name} field was hidden under "{label}". I would never have guessed that.',
        'There it is. Why is the {name} hidden under "{label}"? That was hard to find.',
    ),
    "postpone": ("Maybe the {name} comes later.", "Perhaps they ask for the {name} further on."),
    "return": (
        "I don't want to lose my {name}, so I'll go back and look again.",
        "I must have missed the {name} box. I'm going back for it.",
    ),
    "retrace": ("Back one more.", "It was further back than this."),
    "forgo": (
        "I give up on the {name}, I'll have to go without it.",
        "I never found where the {name} goes, so I'll do without.",
    ),
    "vague_error": (
        "It says \"{message}\". I don't understand what's wrong with my {field}.",
        "\"{message}\"? What does that mean? It doesn't tell me what's wrong with the {field}.",
        'I got "{message}" on the {field}, and I have no idea what it wants. That\'s confusing.',
    ),
    "error": ('It says "{message}". Okay.', 'Oh, it didn\'t take that. "{message}".'),
    "reformat": ("Maybe it wants it written differently.", "I'll try it in another format."),
    "retype": ("It looks right to me. I'll type it again.", "All I can do is enter it again."),
    "surprise": (
        "Wait, the total went up from {before} to {after}. I didn't expect {cause}.",
        "Hang on, it was {before} and now it's {after}. Nobody told me about {cause}.",
        "Why is the total {after} now? It said {before} before. I wasn't expecting {cause}.",
    ),
    "saving": ("The total came down to {after}, good.", "Nice, now it's {after}."),
    "dead": (
        'I clicked "{label}" and nothing happened.',
        'Hm, "{label}" doesn\'t seem to do anything.',
    ),
    "inert": ('I thought I could use "{label}", but I can\'t.', 'Oh, "{label}" isn\'t a control.'),
    "refused": ("Hm. {message}", "That didn't work. {message}"),
    "lost": (
        "I'm looking for a way to {goal} and I can't find one.",
        "I can't see anything here that would let me {goal}.",
        "Where do I go to {goal}? I don't see it.",
    ),
    "back": ("This isn't it. I'll go back.", "Wrong place, I think. Back I go."),
    "confirmed": (
        'It says "{text}", so I\'m done.',
        '"{text}". Good, that\'s it finished.',
        'There we go, "{text}". All done.',
    ),
    "shown": ('I can see "{text}" now, so that\'s done.', '"{text}" is there. That\'s it.'),
    "found": ('Here it is: "{text}".', 'Found it. It says "{text}".'),
    "assumed": ("That looks like it worked, so I'm done.", "I think that did it."),
    "fed_up": (
        "I've had enough of this. I give up trying to {goal}.",
        "This is too frustrating. I'd give up here.",
    ),
    "stuck": (
        "I've tried everything I can see and I can't {goal}. I give up.",
        "I'm stuck. I don't know how to {goal}, so I'm stopping.",
    ),
}


def remark(kind: str, seed: int, times_said: int, **facts: str) -> str:
    """Each person starts at a wording of their own, and uses them all before repeating one."""
    ways = _WAYS[kind]
    first = random.Random(f"{seed} {kind}").randrange(len(ways))
    return ways[(first + times_said) % len(ways)].format(**facts)
