"""`python -m EntropyRadiomicsLib` is the `entropy-radiomics` command."""

from EntropyRadiomicsLib.cli import main

if __name__ == "__main__":
    main()
