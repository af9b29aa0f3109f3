# What code for the MSVC target expects of Microsoft's start-up code, and MinGW's lacks.

        .text
        .globl __chkstk
__chkstk:
        jmp ___chkstk_ms

        .data
        .globl _fltused, "??_7type_info@@6B@"
_fltused:
        .quad 0
# The vtable of C++'s `type_info`, which the description of a panic points to. Nothing calls it.
"??_7type_info@@6B@":
        .quad 0
