"""Word lists, trees and stores, all through fsspec. No Dask."""
