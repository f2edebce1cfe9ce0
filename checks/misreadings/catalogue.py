"""Every known misreading."""

from checks.misreadings import estimation, order, planning, programs

MISREADINGS = [*planning.MISREADINGS, *estimation.MISREADINGS, *programs.MISREADINGS, *order.MISREADINGS]
