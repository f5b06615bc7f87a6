"""Builds the collision library's C. All else about the package is in pyproject.toml."""

from setuptools import setup
from setuptools.command.build_ext import build_ext

# Every machine must get the same bits, so no multiply may be fused with an add.
MSVC_FLAGS = ["/O2", "/fp:strict", "/std:c11"]
GCC_AND_CLANG_FLAGS = ["-O3", "-std=c11", "-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]


class BuildExact(build_ext):
    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        for extension in self.extensions:
            extension.extra_compile_args += MSVC_FLAGS if msvc else GCC_AND_CLANG_FLAGS
        super().build_extensions()


setup(cffi_modules=["systems/collision/c/binding.py:builder"], cmdclass={"build_ext": BuildExact})
